"""Finds the package's patterns, and times them and its parsers on inputs that repeat their own tokens.

`python -m benchmarks.patterns patterns` (or `parsers`) prints each one whose time grows faster than its input. It is a
process of its own because a match cannot be interrupted: one that hangs ends it, and is the last that it names.
"""

import ast
import faulthandler
import importlib
import random
import re
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePath
from re import _parser

import deskmate
from deskmate.agent.prompt import parse_personas
from deskmate.agent.small_model import request_words
from deskmate.errors import DeskmateError
from deskmate.imports.importing import read_list
from deskmate.imports.table import TableOptions
from deskmate.language import deadlines, quick_add, similar
from deskmate.language.lengths import parse_hours
from deskmate.maths import arithmetic, units
from deskmate.planning import availability
from deskmate.redaction import redact, shapes

PACKAGE = Path(deskmate.__file__).parent
NOW = datetime(2026, 12, 25, 10, tzinfo=UTC)
SIZE = 8_000
PARTS = 16
"""A long input is compared with this many short ones. If time is quadratic, it takes 16 times theirs."""
MARGIN = 6
NOTICEABLE = 0.05
"""Seconds of processor time. Windows counts them in steps of 0.016."""
HUNG = 60
METHODS = ("search", "match", "fullmatch", "sub", "split", "findall", "finditer")
CATEGORIES = {"DIGIT": "1", "SPACE": " \n", "WORD": "a1", "NOT_DIGIT": "a ", "NOT_SPACE": "a.", "NOT_WORD": " ."}


def patterns():
    """Yield (place, pattern, method) for each call of `re` whose pattern can be worked out from its module."""
    for path in sorted(PACKAGE.rglob("*.py")):
        source, place = path.read_text(encoding="utf-8"), path.relative_to(PACKAGE)
        if "import re\n" not in source:
            continue
        names = vars(importlib.import_module(".".join(("deskmate", *place.with_suffix("").parts))))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in METHODS:
                with suppress(NameError, AttributeError):  # It depends on a local variable.
                    if pattern := _pattern_of(node, names):
                        yield place.as_posix(), pattern, node.func.attr
    # These are looked up in a table.
    yield from (("redaction/shapes.py", re.compile(shape.pattern), "search") for shape in shapes.SHAPES.values())


def _pattern_of(call, names):
    def value(node):
        return eval(ast.unparse(node), dict(names))

    if not isinstance(call.func.value, ast.Name):
        return None
    owner = value(call.func.value)
    if owner is not re:
        return owner if isinstance(owner, re.Pattern) else None
    others = [*call.args[1:], *(keyword.value for keyword in call.keywords)]
    flags = [value(node) for node in others if re.fullmatch(r"(re\.[A-Z]+( \| )?)+", ast.unparse(node))]
    return re.compile(value(call.args[0]), *flags)


def sample(nodes, chance, loops, before=""):
    """Return a text that fits a parsed pattern. Note in `loops` each (text before a loop, one round of it)."""
    text = ""
    for operation, value in nodes:
        kind = str(operation)
        if kind == "LITERAL":
            text += chr(value)
        elif kind == "RANGE":
            text += chr(value[0])
        elif kind == "CATEGORY":
            text += chance.choice(CATEGORIES[str(value).removeprefix("CATEGORY_")])
        elif kind in ("ANY", "NOT_LITERAL") or (kind == "IN" and str(value[0][0]) == "NEGATE"):
            text += chance.choice("a 1")
        elif kind == "IN":
            text += sample([chance.choice(value)], chance, loops)
        elif kind == "BRANCH":
            text += sample(chance.choice(value[1]), chance, loops, before + text)
        elif kind in ("SUBPATTERN", "ATOMIC_GROUP"):
            text += sample(value[-1] if kind == "SUBPATTERN" else value, chance, loops, before + text)
        elif kind == "ASSERT":
            inner = sample(value[1], chance, loops, before + text)
            text += inner if value[0] < 0 else ""
        elif kind.endswith("_REPEAT"):
            least, most, body = value
            once = sample(body, chance, loops, before + text)
            if most > 1_000:
                loops.add((before + text, once))
            text += once * max(least, chance.randrange(2))
    return text


def attacks(pattern, limit=40):
    """Return (start, token) pairs: each loop fed its own rounds, and the way to each loop over and over."""
    chance, loops = random.Random(0), set()
    source = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode()
    tree = _parser.parse(source, pattern.flags & re.VERBOSE)
    for _ in range(300):
        sample(tree, chance, loops)
    rounds = {once: (start, once) for start, once in sorted(loops) if once}
    others = sorted(loops | {("", start + once) for start, once in loops} | {("", start) for start, _ in loops})
    chance.shuffle(others)
    return [
        pair for pair in [*sorted(rounds.values(), key=lambda pair: len(pair[1]))[:limit], *others[:limit]] if pair[1]
    ]


def _seconds(read, text, times=1):
    start = time.process_time()
    for _ in range(times):
        with suppress(DeskmateError):
            read(text)
    return time.process_time() - start


def is_slow(read, start, token, size=SIZE):
    """Whether one long input takes far longer than the same length in short ones, three times in a row."""
    long, short = (start + token * (length // len(token)) + "x\x01x" for length in (size, size // PARTS))
    for _ in range(3):
        seconds = _seconds(read, long)
        if seconds < NOTICEABLE or seconds < MARGIN * _seconds(read, short, PARTS):
            return False
    return True


def _use(pattern, method, text):
    text = text if isinstance(pattern.pattern, str) else text.encode()
    return getattr(pattern, method if method.endswith("match") else "findall")(text)


def pattern_trials():
    for place, pattern, method in dict.fromkeys(patterns()):
        yield f"{place} {pattern.pattern!a}", partial(_use, pattern, method), attacks(pattern), SIZE


def _list(name, before="", after=""):
    return lambda text: read_list(PurePath(name), [("", before + text + after)], TableOptions(), NOW)


def parser_trials():
    event = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270101\nSUMMARY:"
    parsers = {
        "repeat": partial(deadlines.parse_repeat, now=NOW),
        "deadline": partial(deadlines.parse_deadline, now=NOW),
        "quick add": partial(quick_add.read_quick_add, now=NOW),
        "repeats in a request": partial(request_words.repeats_in, now=NOW),
        "deadlines in a request": partial(request_words.deadlines_in, now=NOW),
        "hours": parse_hours,
        "study times": availability.parse_availability,
        "titles": lambda text: similar.covers(text, text),
        "personas": parse_personas,
        "arithmetic": arithmetic.evaluate,
        "units": lambda text: units.convert(1, text, "m"),
        "checklist": _list("a.md", "- [ ] A every "),
        "table": _list("a.csv", "Task,Due,Hours,Done\n"),
        "backup": _list("a.json", "["),
        "calendar": _list("a.ics", event, "\nEND:VEVENT\nEND:VCALENDAR"),
    }
    tokens = {token for place, each, _ in patterns() if place.startswith("language") for _, token in attacks(each, 4)}
    beginnings = ["key=", "password=", 'password="', "token:a(", "--token ", "\\", "URL:a\n ", "a.b/c.ics"]
    yield "secrets", redact, [("", token) for token in beginnings], 10 * SIZE
    chance = random.Random(0)
    for name, parse in parsers.items():
        chosen = ["tues ", "every ", "a 1 ", "day after ", "1", " ", "\n", "(", ",", *chance.sample(sorted(tokens), 6)]
        # Some parsers refuse a long text unread. Others try every run of up to 25 words, so a short one is no guide.
        for size in (960, SIZE // 2) if name == "quick add" or "request" in name else (176, 960, SIZE // 2):
            yield name, parse, [("", token) for token in chosen], size


if __name__ == "__main__":
    for name, read, inputs, size in {"patterns": pattern_trials, "parsers": parser_trials}[sys.argv[1]]():
        print(f"trying {name}", file=sys.stderr, flush=True)
        faulthandler.dump_traceback_later(HUNG, exit=True)
        if attack := next((pair for pair in inputs if is_slow(read, *pair, size)), None):
            print(f"{name} is slow on {attack!a}", flush=True)
