"""Finds the declarations, calls and results in the JSON that goes to a model and comes back, on all three wires."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from deskmate.cli.trace_text import parsed
from deskmate.client.tap import Request

Json = dict[str, Any]

_PATHS = (":generateContent", "/chat/completions", "/api/chat")
_ODD_SHAPE = (LookupError, TypeError, AttributeError)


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


def read_request(request: Request) -> Asked | None:
    """Return what a request tells a model, or None if it is not for one."""
    if request.private or not urlsplit(request.url).path.endswith(_PATHS):
        return None
    body = parsed(request.body)
    try:
        return _asked_of_gemini(body) if "contents" in body else _asked_in_messages(body)
    except _ODD_SHAPE:
        return None


def read_reply(body: bytes | None) -> Said | None:
    """Return a model's words and calls, or None if the reply has neither."""
    reply = parsed(body)
    try:
        said = _said_by_gemini(reply) if "candidates" in reply else _said_in_a_message(reply)
    except _ODD_SHAPE:
        return None
    return said if said.words or said.calls else None


def _asked_of_gemini(body: Json) -> Asked:
    declared = [each for tool in body.get("tools", ()) for each in tool.get("functionDeclarations", ())]
    earlier = _count_earlier(body["contents"])
    parts = [part for content in body["contents"][earlier:] for part in content["parts"]]
    return Asked(
        "\n".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", ())),
        {each["name"]: each for each in declared},
        earlier,
        [str(part["text"]) for part in parts if "text" in part],
        [part for part in parts if "functionResponse" in part],
    )


def _asked_in_messages(body: Json) -> Asked:
    messages = [message for message in body["messages"] if message["role"] != "system"]
    earlier = _count_earlier(messages)
    return Asked(
        "\n".join(message["content"] for message in body["messages"] if message["role"] == "system"),
        {tool["function"]["name"]: tool for tool in body.get("tools", ())},
        earlier,
        [str(message["content"]) for message in messages[earlier:] if message["role"] == "user"],
        [message for message in messages[earlier:] if message["role"] == "tool"],
    )


def _count_earlier(messages: list[Json]) -> int:
    """All that follows the model's last message is new to it."""
    own = [number for number, message in enumerate(messages, 1) if message.get("role") in ("model", "assistant")]
    return max(own, default=0)


def _said_by_gemini(reply: Json) -> Said:
    candidate = reply["candidates"][0]
    parts = candidate["content"]["parts"]
    calls = [part["functionCall"] for part in parts if part.get("functionCall")]
    return Said(
        "".join(part.get("text") or "" for part in parts if not part.get("thought")),
        [(str(call["name"]), {"functionCall": call}) for call in calls],
        str(candidate.get("finishReason") or ""),
    )


def _said_in_a_message(reply: Json) -> Said:
    choice = reply["choices"][0] if "choices" in reply else reply
    return Said(
        str(choice["message"].get("content") or ""),
        [(str(call["function"]["name"]), call) for call in choice["message"].get("tool_calls") or ()],
        str(choice.get("finish_reason") or choice.get("done_reason") or ""),
    )
