"""Turns away a small model's change that the user's words do not ask for. It never picks a tool in its place."""

import re

from deskmate.agent.small_model.said import Said
from deskmate.errors import BadArgument
from deskmate.toolkit import ToolCall

ADDS = r"\b(add|another|new)\b"
INTENDS = r"\b((need|needs|have|has|got|me|remember|forget) to|must|should|gotta)\b"
"""Work that is still to do."""

_GET_RID = (
    r"\b(delet|remov|drop|cancel|rid|eras|clear|wipe|scrap|trash|bin|forget|discard|ditch|nix|scratch|free)"
    r"|\btake\b.{0,400}\b(off|out)\b|\b(anymore|no longer|is off)\b"
)
_DONE = r"\b(done|did|finish|complet|submit|hand|turned|sent|wrapp|off|tick|check|close|read|wrote|took|paid|bought)"
# A change of this kind stands only if the request has one of these signs.
_SIGNS = {
    "delete_tasks": _GET_RID,
    "delete_files": _GET_RID,
    "log_time": r"\b(spent|worked|studied|revised|did|done|log|record|track|practi[sc]ed|put|been|today|yesterday)",
    "complete_tasks": rf"{_DONE}|\w\w(?<!start)(?<!\bne)(?<!work)ed\b",
    "set_availability": r"^(?!.*(\bno|\bnot|n't) stud).*\b(stud|revis|free|availab)",
    "write_file": r"\w\.\w|\b(file|note|document|save|append)",
    "remind_me": r"remind|\b(ping|nudge|alert|notif|alarm|buzz|warn|quiet|forget|remember|tell me)",
}
_DENIES = r"(n't|\b(not|never|dont|havent|didnt|almost|nearly)) (yet |quite |been )?"
# And only if it has none of these.
_DENIALS = {
    "delete_tasks": rf"{_DENIES}(delet|remov|drop|cancel|eras|forget)",
    "delete_files": rf"{_DENIES}(delet|remov|trash|eras)",
    "complete_tasks": rf"{_DENIES}(done|finish|complet|submit|hand|turn|sent|read|mark|tick)",
}
_ENDS_SOMETHING = (
    r"\b(finished|completed|submitted|(handed|turned) in|done with|is done)\b|^(please )?(delete|remove|erase)\b"
    r"|\b(tick|cross|check|take|scratch)\b.{0,400}\boff\b|^mark\b.{0,400}\b(done|complete)"
)
_MOVES_SOMETHING = r"\b(postpon|reschedul)|\b(push|move|bump|shift)\w* (back )?(the|my)\b"
_QUESTION = re.compile(
    r"\W*(what|when|where|which|who|why|how|is|are|am|do i|did i|does|have i)\b(?! (about|you)\b)", re.I
)


def refuse_if_not_asked_for(said: Said, call: ToolCall) -> None:
    """Raise BadArgument if the request shows no sign of this change, or a sign of its opposite."""
    name, arguments = call.tool_name, call.arguments
    if _QUESTION.match(said.request) and not re.search(r"[.?!] +\w", said.request):
        raise BadArgument("That reads as a question, so nothing is changed.")
    is_denied = name in _DENIALS and said.asks(_DENIALS[name])
    if is_denied or not said.asks(_GET_RID if arguments.get("remove") else _SIGNS.get(name, "")):
        raise BadArgument("The request does not plainly ask for that. Put it in other words.")
    if name == "add_study_task" and not said.asks(ADDS) and not said.asks(INTENDS):
        if said.asks(_ENDS_SOMETHING):
            raise BadArgument('That sounds like the end of a task, so none was added. Say "add" for a new one.')
        if said.asks(_MOVES_SOMETHING):
            raise BadArgument('That sounds like a change to a task, so none was added. Say "add" for a new one.')
    if name == "busy_time" and arguments.get("add") and said.asks(r"\b(due|deadline)\b(?! to)"):
        raise BadArgument("That sounds like a deadline, so no time was marked as busy. Put it in other words.")
