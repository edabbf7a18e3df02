"""The dependencies and the manual agree with the source."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from deskmate.cli.entry import deskmate as program
from deskmate.tools import BUILT_IN_TOOLS
from tests.support import (
    ROOT,
)

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_requirements_agree_with_pyproject():
    listed = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert listed == [*PROJECT["dependencies"], "pytest", "responses"]


def test_we_declare_what_we_import_and_nothing_else():
    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    source = "\n".join(path.read_text("utf-8") for path in (ROOT / "deskmate").rglob("*.py"))
    modules = set(re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*$)", source, re.M))
    modules = {one or other for one, other in modules} - {"deskmate", *sys.stdlib_module_names}
    providers = packages_distributions() | {"pythoncom": ["pywin32"], "win32com": ["pywin32"]}  # Only on Windows.
    declared = {plain(line) for line in PROJECT["dependencies"]}
    used = {module: declared & {plain(name) for name in providers.get(module, [module])} for module in modules}
    assert [module for module, names in used.items() if not names] == []
    assert declared - set().union(*used.values()) == {"python-multipart", "tzdata"}  # FastAPI and zoneinfo load these.


def test_every_command_and_tool_is_in_the_manual():
    manual = "\n".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    names = [*program.commands, *(tool.__name__ for tool in BUILT_IN_TOOLS)]
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []


def test_every_link_in_the_manual_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    dead = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{page.name}: {name}#{anchor}")
    assert dead == []
