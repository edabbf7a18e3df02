"""A scripted Gemini on this computer, for learning with no key. It is no model: it plays back what it is given.

    with ScriptedGemini([Call("add_study_task", {"title": "Essay", "hours": 2}), "Added."]) as gemini:
        os.environ.update(gemini.settings)
        ...  # Any google-genai client now talks to the script.

With no script, it acts as `practice.py` says. Like Gemini, it answers 400 to a history that breaks one of `rules.py`.
"""

import json
import threading
from collections.abc import Callable, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from deskmate.lab.practice import practice
from deskmate.lab.rules import SIGNATURE, broken_rule
from deskmate.lab.wire import Call, Json, Request

__all__ = ["KEY", "LABEL", "Call", "Reply", "ScriptedGemini"]

LABEL = "[scripted, not Gemini]"
KEY = "scripted-not-a-real-key"
MAX_REQUESTS = 50
MAX_BODY = 5_000_000

Reply = str | Call | list[Call]
"""Words, a call, or several calls at once."""


class ScriptedGemini:
    """Answers on a loopback port while its `with` block runs. `script` is a list of replies, or a function."""

    def __init__(self, script: Sequence[Reply] | Callable[[Request], Reply] = practice) -> None:
        self.script = script
        self.requests: list[Request] = []
        self.replies: list[Reply] = []
        self.refusals: list[str] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.gemini = self
        self.port = self._server.server_port
        self.address = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def settings(self) -> dict[str, str]:
        """The environment variables that lead the SDK here, past any proxy, with a key that is no secret."""
        return {
            "GOOGLE_GEMINI_BASE_URL": self.address,
            "GEMINI_API_KEY": KEY,
            "GOOGLE_API_KEY": "",
            "GOOGLE_GENAI_USE_VERTEXAI": "false",
            "NO_PROXY": "127.0.0.1,localhost",
            "no_proxy": "127.0.0.1,localhost",
        }

    def answer(self, body: Json) -> tuple[int, Json]:
        """Return the HTTP status and the JSON for one request."""
        with self._lock:
            request, number = Request(body), len(self.replies)
            if refusal := broken_rule(request):
                self.refusals.append(refusal)
                return _error(400, refusal)
            if number >= (MAX_REQUESTS if callable(self.script) else len(self.script)):
                return _error(400, "The script has no more replies.")
            reply = self.script(request) if callable(self.script) else self.script[number]
            self.requests.append(request)
            self.replies.append(reply)
        candidate = {"content": {"role": "model", "parts": _parts(reply, number)}, "finishReason": "STOP"}
        return 200, {"candidates": [candidate], "modelVersion": "scripted"}


def _parts(reply: Reply, number: int) -> list[Json]:
    if isinstance(reply, str):
        return [{"text": f"{LABEL} {reply}"}]
    calls = reply if isinstance(reply, list) else [reply]
    return [
        {"functionCall": {"id": f"call-{number + 1}-{place}", "name": call.name, "args": call.arguments}}
        | ({"thoughtSignature": SIGNATURE} if place == 1 else {})
        for place, call in enumerate(calls, 1)
    ]


def _error(status: int, message: str) -> tuple[int, Json]:
    return status, {"error": {"code": status, "message": f"{LABEL} {message}", "status": "INVALID_ARGUMENT"}}


class _Server(ThreadingHTTPServer):
    gemini: ScriptedGemini

    def handle_error(self, *_: Any) -> None:
        """Say nothing when an agent hangs up."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        status, reply = self._answer()
        is_a_stream = status == 200 and ":streamGenerateContent" in self.path
        data = (f"data: {json.dumps(reply)}\n\n" if is_a_stream else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if is_a_stream else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def _answer(self) -> tuple[int, Json]:
        size = int(self.headers.get("Content-Length") or 0)
        if size > MAX_BODY:
            return _error(413, f"The request is over {MAX_BODY:,} bytes.")
        body = self.rfile.read(size)
        if "generatecontent" not in self.path.lower():
            return _error(404, "Only chats and generate_content are scripted.")
        try:
            return self.server.gemini.answer(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return _error(400, "The request is not in the form that generateContent takes.")

    def log_message(self, *_: Any) -> None:
        """Keep the learner's terminal for their own output."""
