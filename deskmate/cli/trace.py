"""`--trace`: tells a turn as numbered steps, from the requests and replies that really travelled.

First comes the trace itself, then what it finds in the JSON of each provider, then how it shows that with no secret.
"""

import json
import re
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from textwrap import fill, indent
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from deskmate.agent.models import streams
from deskmate.agent.models.base import Transient
from deskmate.cli.tools import as_sent
from deskmate.gemini_json import GeminiRequest, Json, Message
from deskmate.network import Reply, Request, watching
from deskmate.redaction import MARK, redact, redact_unfinished
from deskmate.text import count, one_line, printable
from deskmate.toolkit import BaseTool

MAX_BODY = 1_500
MAX_DEPTH = 30
WIDTH = 110

_SECRET_NAME = re.compile(
    r"(?i:password|passwd|passphrase|secret|credential|(api_?key|token|appid)$)"
    r"|(?i:(^|[\W_])(key|pass|pwd?|pin|auth|authorization|sig|signature|jwt|cookie)$)"
    r"|[a-z]Key$"
)
_WIRES = {
    ":generateContent": streams.GEMINI,
    ":streamGenerateContent": streams.GEMINI,
    "/chat/completions": streams.OPENAI,
    "/api/chat": streams.OLLAMA,
}
_ODD_SHAPE = (LookupError, TypeError, AttributeError)
_HEADERS = ("Idempotency-Key", "Retry-After", "WWW-Authenticate", "X-Total-Count")
"""Those that explain a turn. Any other might hold a secret."""
_USUAL_ENDINGS = ("", "stop", "tool_calls")


@dataclass(frozen=True)
class Asked:
    """What a request tells a model. Each piece is as it travelled."""

    instructions: str
    declarations: dict[str, Json]
    earlier: int
    """How many messages come before the new ones. A model remembers nothing, so all are sent each time."""
    words: list[str]
    results: list[Json]


@dataclass(frozen=True)
class Said:
    """What a model replied."""

    words: str
    calls: list[tuple[str, Json]]
    """Each tool's name, with the call as it travelled."""
    ending: str


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextmanager
def tracing(write: Callable[[str], object] = _to_stderr, *, all_threads: bool = False) -> Iterator["Trace"]:
    """Hand `write` each step of what this block sends and receives, as text with no secret in it."""
    trace = Trace(write)
    with watching(trace, all_threads=all_threads):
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

    def sent(self, request: Request) -> None:
        """Show a request."""
        line = f"{request.method} {address(request)}"
        if asked := read_request(request):
            self.step(f"To the model: {line}", *self._news(asked))
            self._last_asked = asked
        elif not request.private:
            self.step(f"Request: {line}", *self._login(request), *_headers(request.headers), request_body(request))
        elif not _is_a_probe(request):
            self.step(f"Request: {line}", "Its address is a secret, so no more of it is shown.")

    def answered(self, request: Request, reply: Reply) -> None:
        """Show a reply."""
        asked, status = read_request(request), f"{reply.status} {reply.reason}"
        if asked:
            self._was_refused = reply.status != 200
        if asked and reply.status == 200 and reply.body is not None:
            self._show_the_stream(request, asked, reply.body)
        elif not request.private:
            heading = f"From the model's service: {status}" if asked else f"Reply: {status}"
            self.step(heading, *_headers(reply.headers), body_text(reply.body, secrets_in(request)))
        elif not _is_a_probe(request):
            self.step(f"Reply: {reply.status}")

    def failed(self, request: Request, error: Exception) -> None:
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

    def _show_the_stream(self, request: Request, asked: Asked, body: bytes) -> None:
        """The chunks are shown joined, since a secret that is split between two would not be recognised."""
        wire = next(wire for path, wire in _WIRES.items() if urlsplit(request.url).path.endswith(path))
        chunks: list[Json] = []
        words, whole = "", None
        with suppress(Transient, ValueError, RecursionError, *_ODD_SHAPE):
            chunks.extend(streams.read_chunks([body]))
            whole = wire.join(chunks) if streams.has_ended(chunks, wire, body) else None
        with suppress(*_ODD_SHAPE):
            words = "".join(map(wire.words, chunks))
        errors = [as_json(chunk, secrets_in(request)) for chunk in chunks if chunk.get("error")]
        if errors or not whole:
            self._was_refused = True
            heading = f"From the model: a reply that broke off after {count(len(chunks), 'chunk')}"
            self.step(heading, cut(redact_unfinished(words)) if chunks else _start_of(body, request), *errors)
        elif said := read_reply(whole):
            self._show_what_was_said(asked, said, len(chunks))
        else:
            self.step("From the model: no text, and no call", as_json(whole, secrets_in(request)))

    def _show_what_was_said(self, asked: Asked, said: Said, chunks: int) -> None:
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
            f"It came in {count(chunks, 'chunk')}." if chunks > 1 else "",
        )

    def _login(self, request: Request) -> list[str]:
        """Return how a request says who sends it. A token's claims are shown when it is first used."""
        if "authorization" not in request.headers:
            return []
        scheme, _, token = request.headers["authorization"].partition(" ")
        if scheme.lower() != "bearer":
            return [f"Authorization: {MARK}"]
        is_new, self._last_token = token != self._last_token, token
        return [f"Authorization: Bearer {MARK}", indent(claims(token), "  ") if is_new else ""]


def _headers(headers: Mapping[str, str]) -> list[str]:
    shown = {name: cut(headers[name.lower()], 200) for name in _HEADERS if name.lower() in headers}
    if key := shown.get("Idempotency-Key"):  # Whole, it would be hidden as a secret.
        shown["Idempotency-Key"] = f"…{key[-6:]}"
    return [f"{name}: {value}" for name, value in shown.items()]


def _start_of(body: bytes, request: Request) -> str:
    """Return a body with no chunk in it, such as a proxy's page, up to where it may have been cut."""
    return body_text(redact_unfinished(_text(body)).encode(), secrets_in(request))


def _is_a_probe(request: Request) -> bool:
    """Whether it only looks if the built-in server is up, which happens many times while that starts."""
    return request.private and request.url.startswith("http://127.0.0.1:") and request.url.endswith("/health")


def read_request(request: Request) -> Asked | None:
    """Return what a request tells a model, or None if it is not for one."""
    if request.private or not urlsplit(request.url).path.endswith(tuple(_WIRES)):
        return None
    body = parsed(request.body)
    try:
        return _asked_of_gemini(GeminiRequest(body)) if "contents" in body else _asked_in_messages(body)
    except _ODD_SHAPE:
        return None


def read_reply(reply: Json) -> Said | None:
    """Return a model's words and calls, or None if the reply has neither."""
    try:
        said = _said_by_gemini(reply) if "candidates" in reply else _said_in_a_message(reply)
    except _ODD_SHAPE:
        return None
    return said if said.words or said.calls else None


def _asked_of_gemini(request: GeminiRequest) -> Asked:
    earlier = _count_earlier([message.role for message in request.messages])
    new = request.messages[earlier:]
    return Asked(
        request.instructions,
        {each.name: each.as_sent for each in request.declarations},
        earlier,
        [text for message in new for text in message.texts],
        [{"functionResponse": response} for message in new for response in message.responses],
    )


def _asked_in_messages(body: Json) -> Asked:
    messages = [message for message in body["messages"] if message["role"] != "system"]
    earlier = _count_earlier([message["role"] for message in messages])
    return Asked(
        "\n".join(message["content"] for message in body["messages"] if message["role"] == "system"),
        {tool["function"]["name"]: tool for tool in body.get("tools", ())},
        earlier,
        [str(message["content"]) for message in messages[earlier:] if message["role"] == "user"],
        [message for message in messages[earlier:] if message["role"] == "tool"],
    )


def _count_earlier(roles: list[str]) -> int:
    """All that follows the model's last message is new to it."""
    return max((number for number, role in enumerate(roles, 1) if role in ("model", "assistant")), default=0)


def _said_by_gemini(reply: Json) -> Said:
    candidate = reply["candidates"][0]
    message = Message.read(candidate["content"])
    calls = [(str(call["name"]), {"functionCall": call}) for call in message.calls]
    return Said("".join(message.texts), calls, str(candidate.get("finishReason") or ""))


def _said_in_a_message(reply: Json) -> Said:
    choice = reply["choices"][0] if "choices" in reply else reply
    return Said(
        str(choice["message"].get("content") or ""),
        [(str(call["function"]["name"]), call) for call in choice["message"].get("tool_calls") or ()],
        str(choice.get("finish_reason") or choice.get("done_reason") or ""),
    )


def address(request: Request) -> str:
    """Return where a request goes, with no login and no secret in it."""
    parts = urlsplit(request.url)
    server = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    whole = server + parts.path + (f"?{parts.query}" if parts.query else "")
    if request.private or redact(whole) != whole:
        return f"{server}/{MARK}"
    return cut(server + unquote(parts.path) + (f"?{_form(parts.query)}" if parts.query else ""), 300)


def secrets_in(request: Request) -> list[str]:
    """Return the secrets that a request carries. A server may quote them in its reply."""
    fields: list[tuple[str, Any]] = [*parse_qsl(urlsplit(request.url).query)]
    fields += [(name, value.split(" ")[-1]) for name, value in request.headers.items() if name != "idempotency-key"]
    if isinstance(body := parsed(request.body), dict):
        fields += body.items()
    elif is_form(request):
        fields += parse_qsl(_text(request.body or b""))
    found = [str(value) for name, value in fields if _SECRET_NAME.search(name) and type(value) in (str, int) and value]
    return sorted(found, key=len, reverse=True)


def is_form(request: Request) -> bool:
    """Whether the body is a form's fields, as a login's is."""
    return "x-www-form-urlencoded" in request.headers.get("content-type", "")


def parsed(body: bytes | None) -> Any:
    """Return the JSON value in a body, or None."""
    try:
        return json.loads(body or b"")
    except (ValueError, RecursionError):
        return None


def request_body(request: Request) -> str:
    """Return what a request carries."""
    if request.body and is_form(request) and parsed(request.body) is None:
        return cut(_form(_text(request.body)))
    if request.body and "multipart/" in request.headers.get("content-type", ""):
        return f"({len(request.body):,} bytes of files and fields)"
    return body_text(request.body, secrets_in(request))


def body_text(body: bytes | None, secrets: Sequence[str] = ()) -> str:
    """Return a body as JSON or as text, or else say what it is."""
    if body is None:
        return "(a stream, which is not shown)"
    if (value := parsed(body)) is not None:
        return as_json(value, secrets)
    text = _text(body)
    if "\x00" in text or "\ufffd" in text[:200]:
        return f"({len(body):,} bytes that are not UTF-8 text)"
    return cut(_without(secrets, text).strip())


def as_json(value: Any, secrets: Sequence[str] = (), *, whole: bool = False) -> str:
    """Return a value as JSON. A `whole` one is a declaration: it is not cut, and may describe a "password"."""
    return redact(_laid_out(value, "")) if whole else cut(_laid_out(_hidden(value, secrets, MAX_DEPTH), ""))


def claims(token: str) -> str:
    """Return what a JWT says. Anyone can read that; only its signature lets one log in."""
    import jwt

    try:
        said = jwt.decode(token, options={"verify_signature": False})
    except (jwt.InvalidTokenError, ValueError):
        return "The token is not a JWT, so it has no claims to read."
    text = f"The token's claims: {as_json(said)}"
    with suppress(LookupError, TypeError, ValueError, OverflowError, OSError):
        text += f"\nIt expires on {datetime.fromtimestamp(said['exp'], UTC):%Y-%m-%d at %H:%M} UTC."
    return text


def cut(text: str, limit: int = MAX_BODY) -> str:
    """Return the start of a text. Secrets go first, so that none is left half there."""
    text = redact(text)
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text) - limit:,} more characters)"


def _text(body: bytes) -> str:
    return body.decode(errors="replace")


def _form(encoded: str) -> str:
    fields = parse_qsl(encoded, keep_blank_values=True)
    return "&".join(f"{name}={MARK if _SECRET_NAME.search(name) else value}" for name, value in fields)


def _without(secrets: Sequence[str], text: str) -> str:
    text = redact(text)
    for secret in secrets:
        # A short password must not be blanked out of the middle of other words, which would give it away.
        text = re.sub(re.escape(secret) if len(secret) > 7 else rf"(?<!\w){re.escape(secret)}(?!\w)", MARK, text)
    return text


def _hidden(value: Any, secrets: Sequence[str], depth: int) -> Any:
    if not depth:
        return "…"
    if isinstance(value, dict):
        secret = {name for name in value if _SECRET_NAME.search(name) and not isinstance(value[name], bool | None)}
        return {name: MARK if name in secret else _hidden(child, secrets, depth - 1) for name, child in value.items()}
    if isinstance(value, list):
        return [_hidden(child, secrets, depth - 1) for child in value]
    return _without(secrets, value) if isinstance(value, str) else value


def _laid_out(value: Any, indent: str) -> str:
    """Return JSON in which a value takes one line if it fits, or holds no other object."""
    line = json.dumps(value, ensure_ascii=False, default=str)
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if len(indent + line) <= WIDTH or not any(isinstance(child, dict | list) and child for child in children):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _laid_out(child, inner) for child in value) + f"\n{indent}]"
    rows = (f"{inner}{json.dumps(name, ensure_ascii=False)}: {_laid_out(value[name], inner)}" for name in value)
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
