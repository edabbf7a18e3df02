"""Reads the arguments of `call`, as a shell hands them over."""

import json
from contextlib import suppress
from typing import Any

import click

from deskmate.text import shorten
from deskmate.toolkit.schemas import Schema, options


def read_arguments(words: tuple[str, ...], schema: Schema) -> Any:
    """Read one JSON object, or key=value. A list is key=a key=b, or key=[a,b]."""
    if words and words[0].lstrip().startswith("{"):
        try:
            return json.loads(" ".join(words))
        except (ValueError, RecursionError) as error:
            raise click.UsageError(
                f"That is not valid JSON ({error}). If your shell eats quotes, use key=value."
            ) from None
    if not all("=" in word for word in words):
        raise click.UsageError("Give the arguments as one JSON object, or each as key=value.")
    given: dict[str, list[str]] = {}
    for word in words:
        name, _, text = word.partition("=")
        given.setdefault(name, []).append(text)
    known = schema.get("properties", {})
    return {name: _value(name, texts, known.get(name, {})) for name, texts in given.items()}


def _value(name: str, texts: list[str], schema: Schema) -> Any:
    types = [option.get("type") for option in options(schema)]
    types = [each for named in types for each in (named if isinstance(named, list) else [named])]
    if len(texts) > 1:
        if "array" not in types:
            raise click.UsageError(f"{shorten(name, 64)} is given more than once, and is not a list. Give it once.")
        return texts
    text = texts[0]
    if "array" not in types or "string" in types or not (text.startswith("[") and text.endswith("]")):
        return text
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return [item.strip().strip("'\"") for item in text[1:-1].split(",")]  # The shell has eaten the quotes.
