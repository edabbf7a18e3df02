"""A conversation as the user saw it. What the model saw is in `models/history.py`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from deskmate.advice import advice_from_json, advice_to_json
from deskmate.agent.models.history import Exchange
from deskmate.agent.outcome import Outcome
from deskmate.desk.events import Call, Event, Note, Receipt, Receipts, Status
from deskmate.errors import DeskmateError, SettingsError
from deskmate.redaction import redact, redact_all
from deskmate.text import one_line, shorten
from deskmate.toolkit import ToolCall, ToolCallResult
from deskmate.toolkit.functions import failure_for_people

Step = Call | Receipts | Note

UNFINISHED = "This request was not finished."
UNDO_NEWS = "\n\n(Since the last turn, the user ran undo: "
ATTACHMENT = "\n\n<attachment>"
LONGEST_SHOWN = 2_000

_IN_PLACE_OF_AN_ANSWER = "(The result was shown.)"


@dataclass
class ShownTurn:
    """A request in the user's own words, and what came of it."""

    typed: str
    outcome: Outcome = field(default_factory=Outcome)
    at: datetime | None = None
    """None if an earlier release stored it, with no time and no receipts."""
    goes_on: bool = False
    """Whether it took up the request that was broken off."""
    is_running: bool = False
    exchange: int | None = None
    """Its place among the conversation's exchanges. None if it never reached a model."""
    attached: list[str] = field(default_factory=list)

    @property
    def request(self) -> str:
        """What stands in the user's bubble."""
        return "Go on" if self.goes_on else self.typed

    @property
    def steps(self) -> list[Step]:
        """Its calls, receipts and notes so far. A call stands where it began, with its result once it has one."""
        steps: list[Step] = []
        began = 0
        for event in self.outcome.events[:]:
            if isinstance(event, Call) and event.result:
                steps[began] = event
            elif isinstance(event, Step):
                began = len(steps) if isinstance(event, Call) else began
                steps.append(event)
        return steps

    def to_json(self) -> dict[str, Any]:
        """Return it for saving, without any secret. Should the process die while it runs, it reads as unfinished."""
        outcome = self.outcome
        saved: dict[str, Any] = redact_all(
            {
                "typed": shorten(self.typed, LONGEST_SHOWN) if self.exchange is None else self.typed,
                "at": self.at and self.at.isoformat(),
                "goes_on": self.goes_on,
                "exchange": self.exchange,
                "attached": self.attached,
                "steps": list(map(_step_to_json, self.steps)),
                "error": UNFINISHED if self.is_running else outcome.problem,
                "advice": advice_to_json(outcome.advice),
                "status": 1 if self.is_running else outcome.status,
                "turn": outcome.turn,
                "provider": outcome.provider,
                "model": outcome.model,
            }
        )
        return saved | {"answer": redact(outcome.answer, by_name=False)}  # As it was shown, with its examples of code.

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "ShownTurn":
        """Read what `to_json` wrote."""
        outcome = _outcome_of(map(_step_from_json, saved["steps"]), saved["answer"])
        outcome.status, outcome.turn = saved["status"], saved["turn"]
        outcome.provider, outcome.model = saved["provider"], saved["model"]
        if saved["error"]:
            kind = SettingsError if outcome.status == SettingsError.exit_status else DeskmateError
            outcome.cause = kind(saved["error"], *advice_from_json(saved["advice"]))
            outcome.error = str(outcome.cause)
        at = datetime.fromisoformat(saved["at"]) if saved["at"] else None
        return cls(saved["typed"], outcome, at, saved["goes_on"], False, saved["exchange"], saved["attached"])

    @classmethod
    def from_an_earlier_release(cls, place: int, exchange: Exchange) -> "ShownTurn":
        """Return what can be told from the model's side alone: the calls, those that failed, and the answer."""
        steps: list[Step] = []
        for reply in exchange.replies:
            for call, result in zip(reply.calls, reply.results, strict=False):
                steps.append(Call(call, result))
                if result.error:
                    status: Status = "unknown" if result.changed else "failed"
                    steps.append(Receipts([Receipt(status, one_line(failure_for_people(result)))]))
        answer = exchange.replies[-1].text.removeprefix(_IN_PLACE_OF_AN_ANSWER) if exchange.finished else ""
        outcome = _outcome_of(steps, answer)
        if not exchange.finished:
            outcome.status, outcome.error = 1, UNFINISHED
        return cls(exchange.request.partition(ATTACHMENT)[0].partition(UNDO_NEWS)[0], outcome, exchange=place)


def _outcome_of(steps: Iterable[Step], answer: str) -> Outcome:
    """Return an outcome with the events that the steps came from."""
    events: list[Event] = []
    for step in steps:
        events += [Call(step.call), step] if isinstance(step, Call) and step.result else [step]
    receipts = [receipt for event in events if isinstance(event, Receipts) for receipt in event.receipts]
    return Outcome(answer=answer, events=events, receipts=receipts)


def _step_to_json(step: Step) -> dict[str, Any]:
    if isinstance(step, Call):
        result = step.result and {"content": step.result.content[:LONGEST_SHOWN], "error": step.result.error}
        return {"call": step.call.tool_name, "arguments": step.call.arguments, "result": result}
    if isinstance(step, Receipts):
        return {"receipts": [[each.status, each.text, advice_to_json(each.advice)] for each in step.receipts]}
    return {"note": step.text, "is_a_result": step.is_a_result, "advice": advice_to_json(step.advice)}


def _step_from_json(saved: dict[str, Any]) -> Step:
    if "call" in saved:
        call = ToolCall(saved["call"], saved["arguments"])
        return Call(call, saved["result"] and ToolCallResult(call.id_, **saved["result"]))
    if "receipts" in saved:
        return Receipts([Receipt(status, text, advice_from_json(steps)) for status, text, steps in saved["receipts"]])
    return Note(saved["note"], is_a_result=saved["is_a_result"], advice=advice_from_json(saved["advice"]))
