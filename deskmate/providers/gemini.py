"""Gemini, through google-genai's automatic function calling.

The SDK's chat runs the loop: it asks the model, calls the functions, and asks again. Left alone it also
drops unknown arguments, crashes on an unknown tool, and forgets a result when the next request fails. So
`_Gateway` stands between the chat and the network, and the chat's functions run each call as the model
really sent it.
"""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import httpx2
from google import genai
from google.genai import chats, errors, models, types

from deskmate.errors import ModelUnavailable
from deskmate.providers import gemini_errors
from deskmate.providers.dialogue import CUT_OFF, MALFORMED, MAX_REQUESTS, Dialogue, Provider, Transient, Unusable
from deskmate.providers.history import BROKEN_OFF, Exchange, Reply
from deskmate.settings import Settings
from deskmate.toolkit import BaseTool, ToolCall, ToolCallResult, definition

DEFAULT_MODEL = "gemini-3.5-flash-lite"
TIMEOUT_SECONDS = 180

_FOREIGN_SIGNATURE = "skip_thought_signature_validator"  # What Gemini accepts for another model's calls.
_BLOCKED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY")

logging.getLogger("google_genai").setLevel(logging.ERROR)


class Gemini(Provider):
    """Google's Gemini API."""

    name = "gemini"
    media_bytes = 14_000_000  # 20 MB once encoded, with room for the text.

    def __init__(self, settings: Settings, model: str = "") -> None:
        self.model = model or settings.get("GEMINI_MODEL", DEFAULT_MODEL)
        self._client = genai.Client(
            api_key=settings.api_key("GEMINI_API_KEY") or settings.api_key("GOOGLE_API_KEY"),
            vertexai=False,
            http_options=types.HttpOptions(
                api_version="v1beta",
                base_url=settings.address("GOOGLE_GEMINI_BASE_URL") or None,
                timeout=TIMEOUT_SECONDS * 1_000,
            ),
        )

    def answer(self, turn: Dialogue) -> None:
        config = types.GenerateContentConfig(
            system_instruction=turn.system,
            tools=[_function(tool, turn) for tool in turn.tools],
            automatic_function_calling=types.AutomaticFunctionCallingConfig(maximum_remote_calls=MAX_REQUESTS + 1),
        )
        gateway = cast(models.Models, _Gateway(self._client.models, turn))
        chats.Chat(modules=gateway, model=self.model, config=config, history=[]).send_message(
            turn.exchanges[-1].request
        )


def _function(tool: BaseTool, turn: Dialogue) -> Callable[[], None]:
    """Return the function that the SDK calls for a tool."""

    def function() -> None:
        # Calls run in order. One of an unknown tool, which the SDK was not shown, is answered on the way.
        while (call := turn.run_next()) and call.tool_name != tool.name:
            pass

    function.__name__, function.__doc__ = tool.name, tool.description
    return function


class _Gateway:
    """Takes the place of `client.models` in the chat."""

    def __init__(self, service: models.Models, turn: Dialogue) -> None:
        self._service = service
        self._turn = turn
        declarations = [types.FunctionDeclaration(**definition(tool, "gemini")) for tool in turn.tools]
        self._tools = [types.Tool(function_declarations=declarations)] if declarations else None

    def generate_content(
        self, *, model: str, config: types.GenerateContentConfig, **_: object
    ) -> types.GenerateContentResponse:
        """Get the next reply, and hand the chat only calls that it can dispatch."""
        config = config.model_copy(update={"tools": self._tools, "automatic_continuation": False})
        known = {tool.name for tool in self._turn.tools}
        while True:
            reply = self._turn.ask(lambda hint: self._send(model, config, hint))
            parts = [
                types.Part.from_function_call(name=call.tool_name, args={})
                for call in reply.calls
                if call.tool_name in known
            ]
            if parts or not reply.calls:
                content = types.Content(role="model", parts=parts or [types.Part(text=reply.text)])
                return types.GenerateContentResponse(candidates=[types.Candidate(content=content)])

    def _send(self, model: str, config: types.GenerateContentConfig, hint: str) -> Reply:
        contents = list(_contents(self._turn.exchanges))
        if hint:
            contents[-1].parts = [*(contents[-1].parts or ()), types.Part(text=hint)]
        try:
            response = self._service.generate_content(model=model, contents=cast(Any, contents), config=config)
        except errors.APIError as error:
            raise gemini_errors.explain(error, model) from None
        except httpx2.ReadTimeout:
            raise ModelUnavailable(f"Gemini did not answer within {TIMEOUT_SECONDS} s. Try again later.") from None
        except httpx2.HTTPError as error:
            raise Transient(f"The connection to Gemini failed ({type(error).__name__})") from None
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise Unusable(MALFORMED) from None
        if usage := response.usage_metadata:
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            self._turn.usage.add_tokens(usage.prompt_token_count, written)
        return _reply(response)


def _reply(response: types.GenerateContentResponse) -> Reply:
    candidate = response.candidates[0] if response.candidates else types.Candidate()
    ending = candidate.finish_reason.name if candidate.finish_reason else "STOP"
    block = response.prompt_feedback and response.prompt_feedback.block_reason
    if block or ending in _BLOCKED:
        raise ModelUnavailable(f"Gemini blocked this request ({block.name if block else ending}). Put it differently.")
    parts = (candidate.content and candidate.content.parts) or []
    calls = [part.function_call for part in parts if part.function_call]
    if ending != "STOP" or not all(call.name for call in calls):
        raise Unusable(CUT_OFF if ending in ("MAX_TOKENS", "CONTINUATION") else MALFORMED)
    return Reply(
        text="".join(part.text for part in parts if part.text and not part.thought),
        calls=[ToolCall(call.name or "", call.args or {}) for call in calls],
        gemini_parts=[data for part in parts if (data := part.model_dump(mode="json", exclude_none=True))],
    )


def _contents(exchanges: Sequence[Exchange]) -> Iterator[types.Content]:
    for exchange in exchanges:
        current = exchange is exchanges[-1]
        yield types.UserContent(exchange.request)
        for reply in exchange.replies:
            parts = [
                types.Part.model_validate_json(json.dumps(data)) for data in reply.gemini_parts or _as_parts(reply)
            ]
            yield types.Content(role="model", parts=parts)
            calls = [part.function_call for part in parts if part.function_call]
            if calls:
                answers = [_response(call, result, current) for call, result in zip(calls, reply.results, strict=True)]
                yield types.Content(role="user", parts=answers)
        if not current and not exchange.finished:
            yield types.ModelContent(BROKEN_OFF)


def _as_parts(reply: Reply) -> list[dict[str, Any]]:
    """Return another model's reply as Gemini would have sent it."""
    calls: list[dict[str, Any]] = [
        {
            "function_call": {
                "id": call.id_,
                "name": call.tool_name,
                "args": call.arguments if isinstance(call.arguments, dict) else {},
            }
        }
        for call in reply.calls
    ]
    if calls:
        calls[0]["thought_signature"] = _FOREIGN_SIGNATURE
    return [{"text": reply.text}, *calls] if reply.text else calls


def _response(call: types.FunctionCall, result: ToolCallResult, with_media: bool) -> types.Part:
    response = types.FunctionResponse(
        id=call.id, name=call.name, response={"error" if result.error else "result": result.content}
    )
    if result.media and with_media:
        response.parts = [
            types.FunctionResponsePart.from_bytes(data=result.media.data, mime_type=result.media.mime_type)
        ]
    return types.Part(function_response=response)
