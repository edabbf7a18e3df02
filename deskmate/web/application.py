"""Puts the screens together, with the routes that all of them use."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import FormData

from deskmate.advice import Advice
from deskmate.agent.outcome import Outcome
from deskmate.errors import DeskmateError
from deskmate.redaction import hide, redact
from deskmate.text import printable
from deskmate.web.advice import controls
from deskmate.web.chat import TOO_LATE
from deskmate.web.guard import guard
from deskmate.web.page import Page, ThePage, question_of, report
from deskmate.web.screens import (
    ask,
    courses,
    exceptions,
    files,
    grading,
    history,
    icon,
    preview,
    reminders,
    setup,
    tasks,
    today,
    week,
)
from deskmate.web.site import Site

router = APIRouter()


@router.get("/pulse")
def pulse(page: ThePage) -> Response:
    """Let the page notice changes that were made elsewhere, and the questions that are open."""
    site = page.site
    questions = [asked for job in site.jobs.asking() if (asked := question_of(job))]
    return JSONResponse({"pulse": site.pulse(), "questions": questions, "ask_waits": site.ask_waits})


@router.get("/reply")
def reply(page: ThePage) -> Response:
    """Give the reply to a form again, for a tab that went to another screen before it came."""
    job = page.site.jobs.sent_as(page.text("sending"))
    return report(job) if job else JSONResponse(None)


@router.post("/answer")
def answer(page: ThePage) -> Response:
    """Approve or decline, and report how the job goes on."""
    job = page.site.jobs.get(page.text("job"))
    if job is None or not job.assistant.answer(page.text("id"), page.text("approved") == "yes"):
        return JSONResponse({"error": TOO_LATE, "advice": controls([Advice("history")])})
    return report(job)


def create_app(site: Site) -> FastAPI:
    """Return the page's application."""
    mimetypes.add_type("text/javascript", ".js")  # The registry of Windows may call it plain text.
    hide([site.token])  # It is in the address bar, from where it may be pasted into a request.
    app = FastAPI(openapi_url=None, exception_handlers={DeskmateError: _explain})
    app.state.site = site
    app.middleware("http")(guard)
    app.include_router(router)
    for screen in (today, week, tasks, courses, grading, ask, files, reminders, history, setup, preview):
        app.include_router(screen.router)
    app.include_router(exceptions.router)
    app.include_router(icon.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    return app


async def _explain(request: Request, error: DeskmateError) -> Response:
    """Give an error that a route has raised, with its advice, in the form that the request expects."""
    site, problem = request.app.state.site, redact(error.problem)
    page, path = Page(site, request, FormData()), request.url.path.removeprefix(site.base)
    if request.scope["path"] in site.shown_files:  # A screen would tell that address the page's secret one.
        return PlainTextResponse(problem, 400)
    if request.method == "POST":
        return JSONResponse({"error": printable(problem), "advice": controls(error.advice)}, 400)
    if path == "/ask/search":
        return page.render("findings.html", problem=problem, advice=error.advice)
    if path == "/today/reading":
        return page.render("reading.html", task=None, remarks=[problem])
    screen = page.render("problem.html", outcome=Outcome(cause=error), pulse=await run_in_threadpool(site.pulse))
    if path.startswith(("/files/", "/shown/")):  # A file was asked for, and this is not it.
        screen.status_code = 400
    return screen
