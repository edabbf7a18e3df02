"""What an agent sent to Gemini, read from the JSON of one request."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A model's wish that a function be run."""

    name: str
    arguments: Json = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{name}={value!r}' for name, value in self.arguments.items())})"


@dataclass(frozen=True)
class Declaration:
    """All that a model knows of one function."""

    name: str
    description: str
    parameters: dict[str, Json]
    """Each argument's schema."""
    required: list[str]


@dataclass(frozen=True)
class Request:
    """One request. A model has no memory, so each one holds the whole conversation."""

    body: Json

    @property
    def declarations(self) -> list[Declaration]:
        """The functions on offer."""
        found = []
        for tool in _many(self.body.get("tools")):
            for each in _many(_either(tool, "functionDeclarations", "function_declarations")):
                schema = _either(each, "parametersJsonSchema", "parameters_json_schema", "parameters") or {}
                parameters, required = schema.get("properties") or {}, schema.get("required") or []
                found.append(Declaration(each["name"], each.get("description") or "", parameters, required))
        return found

    @property
    def words(self) -> str:
        """What the user said last."""
        texts = [part["text"] for role, part in self._parts() if role != "model" and part.get("text")]
        return str(texts[-1]) if texts else ""

    @property
    def results(self) -> list[Any]:
        """What the functions returned since the model last spoke."""
        results: list[Any] = []
        for role, part in self._parts():
            if result := _either(part, "functionResponse", "function_response"):
                results.append(result.get("response"))
            elif role == "model":
                results = []
        return results

    def _parts(self) -> list[tuple[str, Json]]:
        turns = _many(self.body.get("contents"))
        return [(turn.get("role", "user"), part) for turn in turns for part in _many(turn.get("parts"))]


def _either(value: Json, *spellings: str) -> Any:
    return next((value[name] for name in spellings if value.get(name)), None)


def _many(value: Any) -> list[Json]:
    """Gemini takes one item in place of a list."""
    return value if isinstance(value, list) else [value] if value else []
