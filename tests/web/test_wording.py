"""What the page can say names no command, flag or setting. Those go in an Advice, which each front door words."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest
from jinja2 import nodes

import deskmate
from deskmate import BUILT_IN_TOOLS
from deskmate.advice import ACTIONS, Advice
from deskmate.web.advice import controls
from deskmate.web.page import templates

PACKAGE = Path(deskmate.__file__).parent
TOOL_NAMES = "|".join(tool.__name__ for tool in BUILT_IN_TOOLS if "_" in tool.__name__)
FOR_A_TERMINAL = re.compile(
    r"`|(?<![\w-])--[a-z]|\b[A-Z]{2,}_[A-Z_]{3,}\b|\b(deskmate|ollama|pip|sudo) [a-z]|\b(a|the|this|your) terminal"
    rf"|\b({TOOL_NAMES}|TZ|PATH|[Uu]nset|[Tt]he user(?!.*call again with)|List the tasks)\b|\.env\b"
    r"|\b[Cc]all again\b(?! with \w+=)"  # How to read on is taken out of a result that is shown.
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
ONLY_FOR_THE_MODEL = {
    "agent/attachments.py": ("_add_file", "_add"),
    "agent/models/chat_messages.py": ("_FROM_THE_TOOLS",),
    "agent/models/pictures.py": ("_NOT_TAKEN",),
    "agent/prompt.py": ("RULES",),
    "agent/small_model/menu.py": ("SHORT_RULES",),
    "agent/summary.py": ("summary",),
    "agent/transcript.py": ("UNDO_NEWS",),
    "desk/repeats.py": ("begin_call",),
    "lists.py": ("_how_to_go_on",),
}
"""The functions and constants whose words only a model is shown."""
ONLY_IN_ADVICE = ("SET_UP_WITH",)


def sentences(node, constants, exempt):
    """Yield the line and the text of each string of words that a person may be shown. A pattern is none."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.keyword(arg="for_model") | ast.Call(func=ast.Name("Advice")):
            return
        case ast.Assign(targets=[ast.Name(name)]) | ast.FunctionDef(name=name) if name in exempt:
            return
        case ast.FunctionDef():  # A variable by which a setting is looked up holds its name.
            looked_up = re.findall(r"(?:environ|settings|self)\.get\(([a-z_]+)[,)]", ast.unparse(node))
            constants = constants | dict.fromkeys(looked_up, "SOME_SETTING")
        case ast.Constant(str(text)) if re.search(r"[a-z] [A-Za-z-]| `\w", text) and "(?" not in text:
            yield node.lineno, text
        case ast.FormattedValue(value=ast.Name(name)) if re.fullmatch("[A-Z_]+", str(constants.get(name))):
            yield node.lineno, constants[name]
        case ast.Call(func=ast.Name("program")):
            yield node.lineno, "deskmate command"
    for child in ast.iter_child_nodes(node):
        yield from sentences(child, constants, exempt)


def faults(source, constants, exempt=()):
    found = sentences(ast.parse(source), constants, (*ONLY_IN_ADVICE, *exempt))
    return [(line, text) for line, text in found if FOR_A_TERMINAL.search(text)]


def faults_of_template(source):
    """Look at its text, at the attributes that are shown or read aloud, and at the strings inside its tags."""
    strings = [each.value for each in templates.parse(source).find_all(nodes.Const) if isinstance(each.value, str)]
    html = re.sub(r"(?s)\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}", " ", source)
    texts = [re.sub(r"(?s)<.*?>", " ", html), *re.findall(r'(?:title|placeholder|aria-label|alt)="(.*?)"', html)]
    return [found[0] for text in (*texts, *strings) if (found := FOR_A_TERMINAL.search(text))]


def test_no_error_or_note_is_worded_for_a_terminal():
    found = {}
    for path in PACKAGE.rglob("*.py"):
        name = path.relative_to(PACKAGE).as_posix()
        if not name.startswith(NEVER_ON_THE_PAGE):
            module = import_module(f"deskmate/{name}".removesuffix(".py").removesuffix("/__init__").replace("/", "."))
            found[name] = faults(path.read_text(encoding="utf-8"), vars(module), ONLY_FOR_THE_MODEL.get(name, ()))
    assert {name: each for name, each in found.items() if each} == {}


@pytest.mark.parametrize(
    "source",
    [
        'raise InvalidInput("Say which with --date-order.")',
        'desk.output.note(f"To close it: {program()} done {number}")',
        'def problem(): return "Then run `sync`."',
        'WHY = "Check that GEMINI_API_KEY is set."',
        'Note(f"{TOKEN} is wrong.")',
        'def check(name): return os.environ.get(name) or f"{name} is wrong."',
        'raise InvalidInput("Use edit_file on it.")',
        'raise SettingsError("Set TZ to your zone.")',
        'WHY = "Put it on your PATH."',
        'WHY = "Keep it in a .env file."',
        'WHY = "Correct it, or unset it."',
        'WHY = "Correct it and call again."',
        'WHY = "Or else tell the user."',
    ],
)
def test_a_new_message_that_breaks_the_rule_is_found(source):
    assert faults(source, {"TOKEN": "NTFY_TOKEN"})


def test_no_screen_is_worded_for_a_terminal():
    """Other settings is the one place for such words."""
    paths = [path for path in (PACKAGE / "web/templates").glob("*.html") if path.name != "settings.html"]
    found = {path.name: faults_of_template(path.read_text(encoding="utf-8")) for path in paths}
    assert {name: each for name, each in found.items() if each} == {}


@pytest.mark.parametrize(
    "source", ["<p>Set NTFY_URL.</p>", '<p>{{ why or "Set NTFY_URL." }}</p>', '<input placeholder="Your NTFY_URL">']
)
def test_a_new_screen_that_breaks_the_rule_is_found(source):
    assert faults_of_template(source) == ["NTFY_URL"]


def test_no_control_is_worded_for_a_terminal():
    """These actions are given the names of settings, flags and commands."""
    technical = [action for action, (words, _) in ACTIONS.items() if re.match(r"Check|Set|Take|In the|Run|\{0", words)]
    advice = [Advice(action, 1, 2) for action in ACTIONS] + [
        Advice(action, "AN_OPTION", "--it") for action in technical
    ]
    assert [each["label"] for each in controls(advice) if FOR_A_TERMINAL.search(each["label"])] == []
