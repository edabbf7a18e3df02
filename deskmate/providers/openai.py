"""OpenAI's Chat Completions with strict schemas, and any server that is compatible with it."""

import json
import re
from typing import Any

import openai

from deskmate.errors import ModelUnavailable
from deskmate.providers.dialogue import CUT_OFF, MALFORMED, Dialogue, Transient, Unusable, quota_spent, retry_after
from deskmate.providers.history import Reply
from deskmate.providers.react import Message, ReActProvider, read_message
from deskmate.settings import Settings
from deskmate.text import shorten
from deskmate.toolkit import ToolCall, ToolCallResult, definition

DEFAULT_MODEL = "gpt-6-luna"
TIMEOUT_SECONDS = 900  # The server may be a local one, on a CPU.

_TOOLS_NEED_NO_REASONING = ("gpt-5.6", "gpt-6-sol", "gpt-6-luna")
_RESPONSES_API_ONLY = ("gpt-6-astra", "gpt-6.1-sol")


class OpenAI(ReActProvider):
    """A model behind Chat Completions."""

    name = "openai"

    def __init__(self, settings: Settings, model: str = "") -> None:
        self.model = model or settings.get("OPENAI_MODEL", DEFAULT_MODEL)
        self._client = openai.OpenAI(
            api_key=settings.api_key("OPENAI_API_KEY") or "none",
            base_url=settings.address("OPENAI_BASE_URL") or "https://api.openai.com/v1",
            timeout=openai.Timeout(TIMEOUT_SECONDS, connect=10),
            max_retries=0,
        )

    def send(self, turn: Dialogue, messages: list[Message]) -> Reply:
        if self.model.startswith(_RESPONSES_API_ONLY):
            raise ModelUnavailable(f"{self.model} takes no tools through Chat Completions. Use {DEFAULT_MODEL}, say.")
        request: dict[str, Any] = {"model": self.model, "messages": messages}
        if turn.tools:
            request["tools"] = [definition(tool, "openai") for tool in turn.tools]
        if turn.limits.reply_tokens:
            request["max_tokens"] = turn.limits.reply_tokens
        if self.model.startswith(_TOOLS_NEED_NO_REASONING):
            request["reasoning_effort"] = "none"
        try:
            data = json.loads(self._client.chat.completions.with_raw_response.create(**request).content)
            usage, choice = data.get("usage") or {}, data["choices"][0]
            turn.usage.add_tokens(usage.get("prompt_tokens"), usage.get("completion_tokens"))
            if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
                raise ModelUnavailable("The model's provider blocked this request. Put it differently.")
            if choice.get("finish_reason") == "length":
                raise Unusable(CUT_OFF)
            return read_message(choice["message"])
        except openai.APIStatusError as error:
            raise self._refused(error) from None
        except openai.APITimeoutError:
            raise ModelUnavailable(f"{self._host} did not answer in time. Try again later.") from None
        except openai.APIConnectionError:
            raise Transient(f"The connection to {self._host} failed (check OPENAI_BASE_URL)") from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Unusable(MALFORMED) from None

    def call_entry(self, call: ToolCall, arguments: dict[str, Any]) -> Message:
        name = re.sub(r"[^\w-]", "_", call.tool_name, flags=re.ASCII)[:64]  # The model may have made it up.
        return {"id": call.id_, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}

    def result_message(self, call: ToolCall, result: ToolCallResult) -> Message:
        return {"role": "tool", "tool_call_id": call.id_, "content": result.content}

    @property
    def _host(self) -> str:
        return self._client.base_url.netloc.decode()

    def _refused(self, error: openai.APIStatusError) -> Exception:
        status = error.status_code
        reason = shorten(str(error.body.get("message") if isinstance(error.body, dict) else error.body), 300)
        if "insufficient_quota" in (error.code, error.type):
            return quota_spent(f"The quota at {self._host} is spent.", "It resets when credit is added, or next month.")
        if status >= 500 or status in (408, 429):
            what = "limits requests" if status == 429 else "is unavailable"
            return Transient(
                f"{self._host} {what} (HTTP {status})", retry_after(error.response.headers.get("Retry-After"))
            )
        if status == 401:
            return ModelUnavailable(f"{self._host} does not accept the API key. Check OPENAI_API_KEY.")
        if status == 404:
            return ModelUnavailable(f"{self._host} has no model {self.model}. Check OPENAI_MODEL and OPENAI_BASE_URL.")
        return ModelUnavailable(f"{self._host} refused the request (HTTP {status}): {reason}")
