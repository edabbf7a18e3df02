"""What a release offered stays on offer. Each file in tests/released lists one release: never edit it.

At a release, `python -m tests.test_released > tests/released/VERSION.json` writes the next.
"""

import inspect
import json
import re
from enum import EnumType
from importlib import import_module

import pytest

from deskmate.cli.entry import deskmate as program
from deskmate.server.routes import router
from tests.support import ROOT

RELEASES = sorted((ROOT / "tests/released").glob("*.json"))
PACKAGES = ("cli", "client", "desk", "journal", "toolkit", "tools", "workspace")
NAMED_IN_PROSE = ("deskmate.study.deadlines:parse_deadline", "deskmate.errors:DeskmateError")


def find(name):
    module, _, path = name.partition(":")
    value = import_module(module)
    for part in path.split("."):
        value = getattr(value, part)
    return value


def arguments(value):
    """Return a callable's arguments in order, with "=" after each that may be left out."""
    takes_arguments = inspect.isfunction(value.__init__ if inspect.isclass(value) else value)
    if not takes_arguments or isinstance(value, EnumType):
        return []
    parameters = inspect.signature(value).parameters.values()
    return [
        each.name + ("" if each.default is each.empty else "=")
        for each in parameters
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def public_names():
    modules = ["deskmate", *(f"deskmate.{package}" for package in PACKAGES)]
    names = {f"{module}:{name}" for module in modules for name in getattr(import_module(module), "__all__", ())}
    for path in (ROOT / "agent_tools.py", ROOT / "auth.py", *(ROOT / "docs").glob("*.md")):
        for module, imported in re.findall(r"^from (deskmate\S*) import ([\w, ]+)$", path.read_text("utf-8"), re.M):
            names |= {f"{module}:{name}" for name in imported.split(", ")}
    names |= {f"agent_tools:{tool.__name__}" for tool in import_module("agent_tools").TOOLS}
    names |= {"agent_tools:TOOLS", "agent_tools:run_agent", *NAMED_IN_PROSE}
    names |= {"auth:get_jwt_token", "auth:get_auth_header", "auth:get_base_url"}
    for name in [name for name in names if inspect.isclass(find(name))]:
        names |= {f"{name}.{member}" for member in vars(find(name)) if not member.startswith("_")}
    return {name: arguments(find(name)) for name in sorted(names)}


def flags():
    commands = {"": program, **program.commands}
    return {
        name: sorted(flag for option in command.params for flag in option.opts if flag.startswith("-"))
        for name, command in commands.items()
    }


def routes():
    return sorted(f"{method} {route.path}" for route in router.routes for method in route.methods)


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def release(request):
    return json.loads(request.param.read_text())


def test_released_names_keep_their_arguments_and_new_ones_come_last(release):
    for name, then in release["names"].items():
        now = arguments(find(name))
        assert all(new in (old, f"{old}=") for old, new in zip(then, now[: len(then)], strict=True)), name
        assert all(new.endswith("=") for new in now[len(then) :]), name


def test_released_commands_keep_their_flags(release):
    for command, then in release["flags"].items():
        assert set(then) <= set(flags()[command]), command


def test_released_routes_stay(release):
    assert set(release["routes"]) <= set(routes())


if __name__ == "__main__":
    sections = {"names": public_names(), "flags": flags()}
    print("{")
    for section, entries in sections.items():
        lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
        print(f' "{section}": {{\n{lines}\n }},')
    print(f' "routes": {json.dumps(routes())}\n}}')
