"""What the page can say names no command, flag or setting. Those go in an Advice, which each front door words."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

import deskmate
from deskmate.advice import ACTIONS, Advice
from deskmate.web.advice import controls

PACKAGE = Path(deskmate.__file__).parent
FOR_A_TERMINAL = re.compile(
    r"`|(?<![\w-])--[a-z]|\b[A-Z]{2,}_[A-Z_]{3,}\b|\b(deskmate|ollama|pip|sudo) [a-z]|\b(a|the|this|your) terminal"
)
NEVER_ON_THE_PAGE = (
    "advice.py",
    "cli/",
    "lab/",
    "server/",
    "agent/checkpoint.py",  # It writes a file.
    "desk/current.py",  # For whoever writes a tool.
    "toolkit/declarations.py",
    "imports/roster.py",  # For whoever runs a class's server.
    "reminders/scheduler/systemd.py",  # It writes a unit.
    "web/launch.py",  # Before there is a page.
    "from_icon.py",  # When the page could not start.
)
ONLY_IN_ADVICE = ("SET_UP_WITH",)


def sentences(node, constants):
    """Yield the line and the text of each string of words that a person may be shown. A pattern is none."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.keyword(arg="for_model") | ast.Call(func=ast.Name("Advice")):
            return
        case ast.Assign(targets=[ast.Name(name)]) if name in ONLY_IN_ADVICE:
            return
        case ast.Constant(str(text)) if re.search(r"[a-z] [A-Za-z-]| `\w", text) and "(?" not in text:
            yield node.lineno, text
        case ast.FormattedValue(value=ast.Name(name)) if re.fullmatch("[A-Z_]+", str(constants.get(name))):
            yield node.lineno, constants[name]
        case ast.Call(func=ast.Name("program")):
            yield node.lineno, "deskmate command"
    for child in ast.iter_child_nodes(node):
        yield from sentences(child, constants)


def faults(source, constants):
    return [(line, text) for line, text in sentences(ast.parse(source), constants) if FOR_A_TERMINAL.search(text)]


def test_no_error_or_note_is_worded_for_a_terminal():
    found = {}
    for path in PACKAGE.rglob("*.py"):
        name = path.relative_to(PACKAGE).as_posix()
        if not name.startswith(NEVER_ON_THE_PAGE):
            module = import_module(f"deskmate/{name}".removesuffix(".py").removesuffix("/__init__").replace("/", "."))
            found[name] = faults(path.read_text(encoding="utf-8"), vars(module))
    assert {name: each for name, each in found.items() if each} == {}


@pytest.mark.parametrize(
    "source",
    [
        'raise InvalidInput("Say which with --date-order.")',
        'desk.output.note(f"To close it: {program()} done {number}")',
        'def problem(): return "Then run `sync`."',
        'WHY = "Check that GEMINI_API_KEY is set."',
        'Note(f"{TOKEN} is wrong.")',
    ],
)
def test_a_new_message_that_breaks_the_rule_is_found(source):
    assert faults(source, {"TOKEN": "NTFY_TOKEN"})


def test_no_screen_is_worded_for_a_terminal():
    found = {}
    for path in (PACKAGE / "web/templates").glob("*.html"):
        words = re.sub(r"(?s)\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}|<.*?>", " ", path.read_text(encoding="utf-8"))
        found[path.name] = FOR_A_TERMINAL.search(words)
    assert {name: each for name, each in found.items() if each} == {}


def test_no_control_is_worded_for_a_terminal():
    """These actions are given the names of settings, flags and commands."""
    technical = [action for action, (words, _) in ACTIONS.items() if re.match(r"Check|Set|Take|In the|Run|\{0", words)]
    advice = [Advice(action, 1, 2) for action in ACTIONS] + [
        Advice(action, "AN_OPTION", "--it") for action in technical
    ]
    assert [each["label"] for each in controls(advice) if FOR_A_TERMINAL.search(each["label"])] == []


def test_every_advice_has_a_button_or_a_link_unless_it_is_a_step_in_a_terminal():
    assert {action for action in ACTIONS if not controls([Advice(action, 1, 2)])} == {"approve", "command", "run"}
