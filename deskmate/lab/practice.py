"""The few fixed rules by which the scripted Gemini acts on a request to add a task. It understands nothing."""

import json
import re
from dataclasses import dataclass
from typing import Any

from deskmate.lab.wire import Call, Declaration, Json, Request

_ADDS = re.compile(r"(?i)\b(add|creat|new|sav|stor|post|schedul|record|put|insert|mak)")
_TIME = re.compile(r"(?i)hour|hrs|^h$|duration|minute|mins|time|length|long|effort|estimate")
_TITLE = re.compile(r"(?i)title|name|task|what")
_AMOUNT = re.compile(r"(?i)(-?\d{1,9}(?:[.,]\d{1,9})?) ?(hours?|hrs?|h|minutes?|mins?)\b")
_FILLER = re.compile(r"(?i)^(?:(?:please|add|schedule|plan|of|for|an?) )+|(?: (?:for|of|please)){1,5}$")


@dataclass(frozen=True)
class TaskTool:
    """A declared function that takes a title and hours, whatever it calls them."""

    declaration: Declaration
    title: str
    hours: str

    def call(self, title: str, hours: float) -> Call:
        """Return a call with these values, each in the type that was declared."""
        schemas = self.declaration.parameters
        amount = hours * 60 if "min" in self.hours.lower() else hours
        number = int(amount) if amount == int(amount) else amount
        arguments = {name: _any_value(schemas.get(name, {})) for name in self.declaration.required}
        arguments[self.title] = title
        arguments[self.hours] = str(number) if _type(schemas[self.hours]) == "string" else number
        return Call(self.declaration.name, arguments)


def find_task_tool(declarations: list[Declaration]) -> TaskTool | None:
    """Return the function that is most likely to add a task."""
    tools = [tool for tool in map(_as_task_tool, declarations) if tool]
    return max(tools, key=_likelihood, default=None)


def practice(request: Request) -> Call | str:
    """Call the task tool with values from the user's words, and then repeat what it returned."""
    if request.results:
        return f"The function returned: {as_text(request.results[-1])}"
    tool = find_task_tool(request.declarations)
    if not tool:
        return "I was given no function that takes a title and hours, so I can call nothing."
    words = " ".join(request.words.split())[-1_000:]
    amount = _AMOUNT.search(words)
    if not amount:
        return 'I only know requests with a number of hours, such as "Add 3 hours of biology homework."'
    hours = float(amount[1].replace(",", ".")) / (60 if amount[2].lower().startswith("m") else 1)
    rest = " ".join(words.replace(amount[0], " ", 1).split())
    title = _FILLER.sub("", rest.strip(" .!,")).strip(" ,:")
    return tool.call(title[:1].upper() + title[1:], hours)


def as_text(result: Any) -> str:
    """Return a function's result to show, without the {"result": ...} that the SDK puts round it."""
    if isinstance(result, dict) and list(result) == ["result"]:
        result = result["result"]
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def _as_task_tool(declaration: Declaration) -> TaskTool | None:
    """Types decide which argument is which. Names only break a tie, and after them the order does."""
    types = {name: _type(schema) for name, schema in declaration.parameters.items()}
    texts = [name for name in types if types[name] in ("string", "")]
    numbers = [name for name in types if types[name] in ("number", "integer")]
    amounts = numbers + texts[1:] + texts[:1]
    hours = max(amounts, key=lambda name: (bool(_TIME.search(name)), name in declaration.required), default="")
    titles = [name for name in texts if name != hours]
    title = max(titles, key=lambda name: (name in declaration.required, bool(_TITLE.search(name))), default="")
    return TaskTool(declaration, title, hours) if title else None


def _likelihood(tool: TaskTool) -> tuple[bool, bool, bool, int]:
    declaration = tool.declaration
    return (
        bool(_ADDS.search(declaration.name.replace("_", " "))),
        bool(_TIME.search(tool.hours)),
        bool(_ADDS.match(declaration.description.strip())),
        -len(declaration.required),
    )


def _type(schema: Json) -> str:
    """Return the first type that a schema allows, in lower case, or "" if it allows any."""
    for option in schema.get("anyOf") or schema.get("any_of") or [schema]:
        allowed = option.get("type") or []
        for name in [allowed] if isinstance(allowed, str) else allowed:
            if name.lower() != "null":
                return str(name.lower())
    return ""


def _any_value(schema: Json) -> Any:
    """Return something for a required argument of which the user said nothing."""
    if schema.get("enum"):
        return schema["enum"][0]
    return {"number": 1, "integer": 1, "boolean": False, "array": [], "object": {}}.get(_type(schema), "")
