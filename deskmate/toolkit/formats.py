"""A tool's definition, as each vendor spells it."""

from typing import Any, Literal

from deskmate.toolkit.base import BaseTool, Schema
from deskmate.toolkit.schemas import flatten, options, rewrite, with_options

Format = Literal["gemini", "openai", "anthropic", "ollama"]

_STRICT_FORMATS = ("date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")


def definition(tool: BaseTool, vendor: Format) -> dict[str, Any]:
    """Return what goes in a request's list of tools."""
    about = {"name": tool.name, "description": tool.description}
    schema = {"type": "object", "properties": {}} | flatten(tool.parameters_json_schema)
    if vendor == "anthropic":
        return about | {"input_schema": schema}
    plain = rewrite(schema, _plain)
    if vendor == "gemini":
        return about | {"parameters_json_schema": plain}
    if vendor == "ollama":
        return {"type": "function", "function": about | {"parameters": plain}}
    strict = _can_be_strict(plain)
    parameters = rewrite(plain, _strict) if strict else plain
    return {"type": "function", "function": about | {"parameters": parameters, "strict": strict}}


def _plain(schema: Schema) -> Schema:
    """Leave out null, which trips Gemini, and defaults that say nothing. An optional argument is just omitted."""
    if "anyOf" in schema:
        schema = with_options(schema, [option for option in schema["anyOf"] if option.get("type") != "null"])
    if "const" in schema:
        schema = schema | {"enum": [schema["const"]]}
    empty_default = schema.get("default") in (None, "", [])
    return {
        key: value
        for key, value in schema.items()
        if key != "const"
        and not (key == "default" and empty_default)
        and not (key == "additionalProperties" and value is False)
        and not (key == "format" and value not in _STRICT_FORMATS)
    }


def _can_be_strict(schema: Schema) -> bool:
    """Strict mode cannot describe an untyped value, a tuple, or a dict with free keys."""
    if "anyOf" in schema:
        return all(map(_can_be_strict, schema["anyOf"]))
    if schema.get("type") == "object":
        return "properties" in schema and all(map(_can_be_strict, schema["properties"].values()))
    return _can_be_strict(schema.get("items", {})) if schema.get("type") == "array" else "type" in schema


def _strict(schema: Schema) -> Schema:
    schema = {key: value for key, value in schema.items() if key not in ("default", "uniqueItems")}
    if "properties" not in schema:
        return schema
    required = schema.get("required", ())
    properties = {name: child if name in required else _nullable(child) for name, child in schema["properties"].items()}
    return schema | {"properties": properties, "required": list(properties), "additionalProperties": False}


def _nullable(schema: Schema) -> Schema:
    bare = {key: value for key, value in schema.items() if key != "description"}
    text = {key: value for key, value in schema.items() if key == "description"}
    return {"anyOf": [*options(bare), {"type": "null"}]} | text
