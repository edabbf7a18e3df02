"""Fits a model's arguments to a tool's schema. What has one plain meaning is accepted; nothing is dropped."""

import json
import math
from contextlib import suppress
from typing import Any

from deskmate.errors import BadArgument
from deskmate.text import shorten
from deskmate.toolkit.schemas import Schema, options

MAX_DEPTH = 20
MAX_CHARACTERS = 5_000_000

_NUMBERS = {"integer", "number"}
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def conform(arguments: object, schema: Schema) -> dict[str, Any]:
    """Return the arguments in the shape of the schema, or raise BadArgument."""
    if not isinstance(arguments, dict):
        raise BadArgument(f"The arguments must be one valid JSON object, not: {shorten(str(arguments), 80)}")
    if _size(arguments, 0) > MAX_CHARACTERS:
        raise BadArgument(f"The arguments are over {MAX_CHARACTERS:,} characters. Send less at a time.")
    return _object(arguments, schema, "")


def _size(value: object, depth: int) -> int:
    if depth > MAX_DEPTH:
        raise BadArgument(f"The arguments are nested over {MAX_DEPTH} levels deep. Send flat values.")
    if isinstance(value, dict | list):
        return sum(_size(child, depth + 1) for child in (value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 1


def _object(value: dict[str, Any], schema: Schema, path: str) -> dict[str, Any]:
    if "properties" not in schema:
        return value
    known, required = schema["properties"], schema.get("required", ())
    unknown = [f"{path}{name}" for name in value if name not in known]
    if unknown and not schema.get("additionalProperties"):
        raise BadArgument(
            f"Unknown argument {shorten(', '.join(unknown), 80)}. Use only: {', '.join(known) or 'none'}."
        )
    if missing := [f"{path}{name}" for name in required if name not in value]:
        raise BadArgument(f"Missing argument {', '.join(missing)}.")
    # For an optional argument, null is how OpenAI's strict mode says "not given".
    given = {name: child for name, child in value.items() if child is not None or name in required}
    return {name: _value(child, known.get(name, {}), f"{path}{name}") for name, child in given.items()}


def _value(value: Any, schema: Schema, path: str) -> Any:
    by_type = {name: option for option in options(schema) for name in _types(option)}
    if "None" in by_type or value is None:
        return value
    if isinstance(value, bool) and "boolean" not in by_type:
        raise BadArgument(f"{path}: must be {' or '.join(by_type)}, not {json.dumps(value)}.")
    if isinstance(value, str) and "string" not in by_type and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):  # Some servers send a list or an object as JSON text.
            value = json.loads(value)
    if set(by_type) - {"null"} == {"array"}:
        items = value if isinstance(value, list | tuple | set) else [value]
        item_schema = by_type["array"].get("items", {})
        return [_value(item, item_schema, f"{path}.{index}") for index, item in enumerate(items)]
    if isinstance(value, dict) and [option.get("type") for option in options(schema)].count("object") == 1:
        return _object(value, by_type["object"], f"{path}.")
    if isinstance(value, int | float) and set(by_type) - {"null"} == {"string"}:
        return str(value).removesuffix(".0")
    if isinstance(value, str) and "string" not in by_type:
        value = _from_text(value, set(by_type))
    if isinstance(value, float) and value.is_integer() and "integer" in by_type and "number" not in by_type:
        return int(value)
    return value


def _types(schema: Schema) -> list[str]:
    """A schema that is written by hand may list several types, as in ["integer", "null"]."""
    named = schema.get("type")
    return named if isinstance(named, list) else [str(named)]


def _from_text(text: str, types: set[str]) -> Any:
    """Return the number or boolean that a text spells, if the schema wants one. Other text stays as it is."""
    if "boolean" in types and text.strip().lower() in _BOOLEANS and not (text.isdecimal() and types & _NUMBERS):
        return _BOOLEANS[text.strip().lower()]
    if types & _NUMBERS:
        with suppress(ValueError):
            return int(text)
        with suppress(ValueError):
            return float(text) if math.isfinite(float(text)) else text
    return text
