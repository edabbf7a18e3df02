"""`--trace`: tells a turn as numbered steps, from the requests and replies that really travelled."""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from textwrap import fill, indent

from deskmate.cli.declaration import as_sent
from deskmate.cli.trace_models import Asked, Said, read_reply, read_request
from deskmate.cli.trace_text import WIDTH, address, as_json, body_text, claims, cut, request_body, secrets_in
from deskmate.client import tap
from deskmate.redaction import MARK, redact
from deskmate.text import count, one_line, printable
from deskmate.toolkit import BaseTool

_HEADERS = ("Idempotency-Key", "Retry-After", "WWW-Authenticate", "X-Total-Count")
"""Those that explain a turn. Any other might hold a secret."""
_USUAL_ENDINGS = ("", "stop", "tool_calls")


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextmanager
def tracing(write: Callable[[str], object] = _to_stderr, *, all_threads: bool = False) -> Iterator["Trace"]:
    """Hand `write` each step of what this block sends and receives, as text with no secret in it."""
    trace = Trace(write)
    with tap.watching(trace, all_threads=all_threads):
        yield trace


class Trace:
    """A watcher that writes down what it sees."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        self._one_at_a_time = threading.Lock()
        self._steps = 0
        self._last_asked: Asked | None = None
        self._was_refused = False
        self._declared: set[str] = set()
        self._last_token = ""

    def step(self, heading: str, *details: str) -> None:
        """Write one step. Its details are indented, so that no text in them can pass for a step."""
        lines = [indent(printable(redact(detail)), "    ") for detail in details if detail]
        with self._one_at_a_time:
            self._steps += 1
            self._write("\n".join([f"[{self._steps}] {one_line(redact(heading))}", *lines]))

    def sent(self, request: tap.Request) -> None:
        """Show a request."""
        line = f"{request.method} {address(request)}"
        if asked := read_request(request):
            self.step(f"To the model: {line}", *self._news(asked))
            self._last_asked = asked
        elif not request.private:
            self.step(f"Request: {line}", *self._login(request), *_headers(request.headers), request_body(request))
        elif not _is_a_probe(request):
            self.step(f"Request: {line}", "Its address is a secret, so no more of it is shown.")

    def answered(self, request: tap.Request, reply: tap.Reply) -> None:
        """Show a reply."""
        asked, status = read_request(request), f"{reply.status} {reply.reason}"
        if asked:
            self._was_refused = reply.status != 200
        if asked and reply.status == 200 and (said := read_reply(reply.body)):
            self._show_what_was_said(asked, said)
        elif not request.private:
            heading = f"From the model's service: {status}" if asked else f"Reply: {status}"
            self.step(heading, *_headers(reply.headers), body_text(reply.body, secrets_in(request)))
        elif not _is_a_probe(request):
            self.step(f"Reply: {reply.status}")

    def failed(self, request: tap.Request, error: Exception) -> None:
        """Show that no reply came. The error's own words may hold the address, so only its kind is named."""
        if read_request(request):
            self._was_refused = True
        if not _is_a_probe(request):
            self.step(f"No reply: {type(error).__name__}")

    def called_by_hand(self, name: str, arguments: object, tools: Sequence[BaseTool]) -> None:
        """Show a call that the user makes in a model's place."""
        for tool in tools:
            if tool.name == name:
                self.step(f"The declaration of {name}", as_json(as_sent(tool), whole=True))
        self.step("Your call, in place of a model's", as_json({"name": name, "args": arguments}))

    def returned(self, result: str) -> None:
        """Show the result of such a call."""
        self.step("The result, which a model would be sent", cut(result))

    def _news(self, asked: Asked) -> list[str]:
        """Return what this request has that the one before it had not."""
        before, lines = self._last_asked, []
        if self._was_refused and asked == before:
            return ["The same request again."]
        if asked.instructions and (before is None or asked.instructions != before.instructions):
            lines.append(f"Instructions: {cut(one_line(asked.instructions), 200)}")
        if before is None or not asked.results:
            self._declared.clear()
            lines.append(fill(f"{count(len(asked.declarations), 'tool')}: {', '.join(asked.declarations)}", WIDTH))
        if asked.earlier:
            lines.append(f"Sent again: the instructions, the tools and {count(asked.earlier, 'earlier message')}.")
        lines += [f"Result: {as_json(result)}" for result in asked.results]
        return lines + [f"Text: {cut(words)}" for words in asked.words]

    def _show_what_was_said(self, asked: Asked, said: Said) -> None:
        for name, _ in said.calls:
            if name in asked.declarations and name not in self._declared:
                self._declared.add(name)
                declaration = as_json(asked.declarations[name], whole=True)
                self.step(f"The declaration of {name}, as that request had it", declaration)
        self.step(
            f"From the model: {count(len(said.calls), 'call') if said.calls else 'text, and no call'}",
            cut(said.words),
            *(as_json(call) for _, call in said.calls),
            "" if said.ending.lower() in _USUAL_ENDINGS else f"It ended with: {cut(said.ending, 100)}",
        )

    def _login(self, request: tap.Request) -> list[str]:
        """Return how a request says who sends it. A token's claims are shown when it is first used."""
        if "authorization" not in request.headers:
            return []
        scheme, _, token = request.headers["authorization"].partition(" ")
        if scheme.lower() != "bearer":
            return [f"Authorization: {MARK}"]
        is_new, self._last_token = token != self._last_token, token
        return [f"Authorization: Bearer {MARK}", indent(claims(token), "  ") if is_new else ""]


def _headers(headers: Mapping[str, str]) -> list[str]:
    return [f"{name}: {cut(headers[name.lower()], 200)}" for name in _HEADERS if name.lower() in headers]


def _is_a_probe(request: tap.Request) -> bool:
    """Whether it only looks if the built-in server is up, which happens many times while that starts."""
    return request.private and request.url.startswith("http://127.0.0.1:") and request.url.endswith("/health")
