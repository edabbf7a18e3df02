"""Rewrites JSON schemas into the plain forms that models and their servers understand."""

from collections.abc import Callable
from typing import Any

from deskmate.errors import SettingsError

Schema = dict[str, Any]

_STRICT_FORMATS = ("date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")


def rewrite(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """Return a copy with `change` applied to each schema inside, and then to the whole."""
    return change(_with_children(schema, lambda child: rewrite(child, change)))


def flatten(schema: Schema) -> Schema:
    """Return a schema with no titles and no `$ref`, which Ollama would drop."""

    def inline(node: Schema, inside: tuple[str, ...]) -> Schema:
        if reference := node.get("$ref"):
            name = reference.rpartition("/")[2]
            if name in inside:
                raise SettingsError(f"{name} contains itself, which a tool's argument cannot. Use a flat list.")
            beside = {key: value for key, value in node.items() if key != "$ref"}
            return inline(schema["$defs"][name] | beside, (*inside, name))
        node = {key: value for key, value in node.items() if key not in ("title", "$defs", "discriminator")}
        if "oneOf" in node:
            node["anyOf"] = node.pop("oneOf")
        if {"type": "number"} in node.get("anyOf", ()):
            node = with_options(node, [option for option in node["anyOf"] if option != {"type": "integer"}])
        return _with_children(node, lambda child: inline(child, inside))

    return inline(schema, ())


def without_null(schema: Schema) -> Schema:
    """Leave out null, which trips Gemini, and defaults that say nothing. An optional argument is just omitted."""
    if "anyOf" in schema:
        schema = with_options(schema, [option for option in schema["anyOf"] if option.get("type") != "null"])
    if isinstance(schema.get("type"), list):  # Written by hand, as in ["integer", "null"].
        rest = {key: value for key, value in schema.items() if key != "type"}
        schema = with_options(rest, [{"type": name} for name in schema["type"] if name != "null"])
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


def options(schema: Schema) -> list[Schema]:
    """Return the alternatives of a union, or the schema itself."""
    return list(schema.get("anyOf", [schema]))


def with_options(schema: Schema, alternatives: list[Schema]) -> Schema:
    """Return a union with other alternatives. With just one, it is no longer a union."""
    rest = {key: value for key, value in schema.items() if key != "anyOf"}
    return alternatives[0] | rest if len(alternatives) == 1 else {"anyOf": alternatives} | rest


def _with_children(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    changed = dict(schema)
    for key, value in schema.items():
        if key == "properties":
            changed[key] = {name: change(child) for name, child in value.items()}
        elif key in ("anyOf", "prefixItems"):
            changed[key] = [change(child) for child in value]
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            changed[key] = change(value)
    return changed
