"""Names a command's turn for `history` and `undo`."""

import re

import click
from click.core import ParameterSource


def command_label() -> str:
    """Return the running command with its words and its own options, less notes and addresses: they may be secret."""
    context = click.get_current_context()
    words = [context.command.name or ""]
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in context.params and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            words += _as_typed(parameter, context.params[name])
    return " ".join(words)


def _as_typed(parameter: click.Parameter, value: object) -> list[str]:
    if not isinstance(parameter, click.Option):
        return _texts(value)
    if parameter.name == "notes":
        return [parameter.opts[0], "(text)"]
    if parameter.is_flag:
        return parameter.opts[:1] if value else parameter.secondary_opts[:1]
    texts = [f'"{text}"' if " " in text or not text else text for text in _texts(value)]
    if parameter.multiple:
        return [f"{parameter.opts[0]} {text}" for text in texts]
    return [parameter.opts[0], *texts]


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, tuple) else [value]
    return [re.sub(r"(?s)(?<!\S)\S*://.*", "(address)", str(each)) for each in values]
