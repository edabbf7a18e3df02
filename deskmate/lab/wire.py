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
            for each in _many(either(tool, "functionDeclarations", "function_declarations")):
                schema = either(each, "parametersJsonSchema", "parameters_json_schema", "parameters") or {}
                parameters, required = schema.get("properties") or {}, schema.get("required") or []
                found.append(Declaration(each["name"], each.get("description") or "", parameters, required))
        return found

    @property
    def turns(self) -> list[tuple[str, list[Json]]]:
        """The messages, each as who speaks and its parts."""
        return [(turn.get("role", "user"), _many(turn.get("parts"))) for turn in _many(self.body.get("contents"))]

    @property
    def words(self) -> str:
        """What the user said last."""
        texts = [part["text"] for role, parts in self.turns if role != "model" for part in parts if part.get("text")]
        return str(texts[-1]) if texts else ""

    @property
    def results(self) -> list[Any]:
        """What the functions returned since the model last spoke."""
        results: list[Any] = []
        for role, parts in self.turns:
            responses = [each.get("response") for each in responses_in(parts)]
            results = [] if role == "model" and not responses else results + responses
        return results

    @property
    def calls(self) -> list[Call]:
        """The calls that `results` answers."""
        asked = [calls_in(parts) for _, parts in self.turns if calls_in(parts)]
        return [Call(call["name"], call.get("args") or {}) for call in asked[-1]] if asked and self.results else []


def calls_in(parts: list[Json]) -> list[Json]:
    """Return the function calls among a message's parts."""
    return [call for part in parts if (call := either(part, "functionCall", "function_call"))]


def responses_in(parts: list[Json]) -> list[Json]:
    """Return the function responses among a message's parts."""
    return [response for part in parts if (response := either(part, "functionResponse", "function_response"))]


def either(value: Json, *spellings: str) -> Any:
    """Return a field that has several names. Gemini takes both camelCase and snake_case."""
    return next((value[name] for name in spellings if value.get(name)), None)


def _many(value: Any) -> list[Json]:
    """Gemini takes one item in place of a list."""
    return value if isinstance(value, list) else [value] if value else []
