"""What a route works with: it shows a screen, takes an upload, or makes a change."""

import hashlib
import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.datastructures import FormData, UploadFile

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.errors import InvalidInput
from deskmate.files.names import usable_name
from deskmate.files.uploads import Upload
from deskmate.planning.plan import in_days
from deskmate.redaction import redact
from deskmate.tasks.task import show_due, show_hours, show_percent
from deskmate.text import count, printable
from deskmate.web.advice import controls
from deskmate.web.jobs import FormTurn
from deskmate.web.site import Site

MAX_FIELDS = 25_000
MOST_CONTROLS = 3
MOST_LINES = 200
"""Of receipts in a toast, which scrolls. History has the rest. Notes may be kept nowhere else, so all are sent."""

templates = Environment(
    loader=PackageLoader("deskmate.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: printable(value) if type(value) is str else value,
)
templates.filters |= {"hours": show_hours, "due": show_due, "percent": show_percent, "of": count, "in_days": in_days}
templates.filters["controls"] = controls


@dataclass
class GoTo:
    """What some work returns if the next step is on another screen."""

    route: str


@dataclass
class Page:
    """One request from the browser."""

    site: Site
    request: Request
    form: FormData

    def text(self, name: str) -> str:
        """Return a field of the form, or else of the address."""
        return next(iter(self.texts(name)), "")

    def texts(self, name: str) -> list[str]:
        """Return each value of a field, such as a row of checkboxes."""
        values = self.form.getlist(name) or self.request.query_params.getlist(name)
        return [value.strip() for value in values if isinstance(value, str)]

    def show(self, template: str, gather: Callable[[Desk], dict[str, Any]]) -> HTMLResponse:
        """Fill a template with what `gather` finds. If that fails, the screen says why."""
        pulse = self.site.pulse()  # Taken first, so that a change made meanwhile is not missed.
        outcome = self.site.assistant().run(template, lambda desk: gather(desk) | {"now": desk.now})
        if outcome.error:
            return self.render("problem.html", outcome=outcome, pulse=pulse)
        return self.render(template, **outcome.value, pulse=pulse)

    def render(self, template: str, **values: Any) -> HTMLResponse:
        """Fill a template."""
        site = self.site
        path = self.request.url.path.removeprefix(site.base)
        shared: dict[str, Any] = {
            "base": site.base,
            "path": path,
            "xsrf": site.xsrf,
            "colour": site.colour,
            "pulse": "",
        }
        shared |= {"ask_waits": site.ask_waits}
        return HTMLResponse(templates.get_template(template).render(shared | values, once=secrets.token_hex(8)))

    def change(self, label: str, work: Callable[[Desk], Any]) -> JSONResponse:
        """Do some work as one turn, which History calls `label`. The same form, sent again, gets the same reply."""
        sent = [(name, _fingerprint(value)) for name, value in self.form.multi_items()]
        key = hashlib.sha256(ascii([self.request.url.path, self.request.url.query, sent]).encode()).hexdigest()
        job = self.site.jobs.once(FormTurn(key, self.site.assistant(), label, work))
        job.sending = self.request.headers.get("x-sending", "")
        return report(job)


def report(job: FormTurn) -> JSONResponse:
    """Wait until a job has ended or has a question, and tell the page."""
    while not job.outcome:
        if asked := question_of(job):
            return JSONResponse({"question": asked})
        job.wait()
    outcome = job.outcome
    lines = [{"status": receipt.status, "text": receipt.text} for receipt in outcome.receipts]
    lines.sort(key=lambda line: line["status"] == "done")  # What went wrong is never cut off.
    if rest := lines[MOST_LINES:]:
        lines[MOST_LINES:] = [{"status": rest[0]["status"], "text": f"… and {len(rest):,} more"}]
    notes = [event for event in outcome.events if isinstance(event, Note)]
    advice = [*outcome.advice, *(each for told in outcome.receipts for each in told.advice)]
    advice += [each for note in notes for each in note.advice]
    the_rest = [Advice("undo", outcome.turn)] if outcome.turn and rest else []
    return JSONResponse(
        {
            "advice": controls(advice)[:MOST_CONTROLS] + controls(the_rest),
            "ok": outcome.ok and outcome.value is not False,
            "receipts": lines,
            "notes": [printable(note.text) for note in notes],
            "error": printable(outcome.problem),
            "turn": outcome.turn,
            "go": outcome.value.route if isinstance(outcome.value, GoTo) else "",
        }
    )


def question_of(job: FormTurn) -> dict[str, str] | None:
    """Return what the page needs in order to ask for an approval."""
    if not (question := job.question):
        return None
    return {
        "job": job.key,
        "id": question.id,
        "text": printable(redact(question.text)),
        "preview": printable(redact(question.preview)),
    }


def _fingerprint(value: str | UploadFile) -> str:
    return value if isinstance(value, str) else f"{hashlib.sha256(_content(value)).hexdigest()} {value.filename}"


def _content(sent: UploadFile) -> bytes:
    sent.file.seek(0)
    return sent.file.read()


async def _page(request: Request) -> AsyncIterator[Page]:
    async with request.form(max_fields=MAX_FIELDS) as form:
        yield Page(request.app.state.site, request, form)


ThePage = Annotated[Page, Depends(_page)]


def uploads(page: Page) -> list[Upload]:
    """Return the files in the form's field `file`. There must be one at least."""
    found = [
        Upload(usable_name(PureWindowsPath(sent.filename).name), _content(sent))  # No folder, by either slash.
        for sent in page.form.getlist("file")
        if not isinstance(sent, str) and sent.filename
    ]
    if not found:
        raise InvalidInput("No file came. Choose one, or drop it on the box.")
    return found
