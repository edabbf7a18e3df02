"""Reads Markdown and plain text: its checkboxes, its tables, or else its lines that each give a deadline."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from deskmate.imports.cell_dates import DATE, SLOT, parsed, written
from deskmate.imports.cells import Kind, is_a_course, kind_of
from deskmate.imports.checklist import ITEM, read_checklist
from deskmate.imports.checks import doubts_about_tasks
from deskmate.imports.found import Found, NotAList, check_size
from deskmate.imports.markup import lines_of, plain, without_links
from deskmate.imports.records import Record, add_records
from deskmate.imports.schedules import is_an_exam, says_due
from deskmate.imports.table import TableOptions, read_tables
from deskmate.language.words import WEEKDAY
from deskmate.text import count, first, shorten

_MARKER = re.compile(r"[\s>]*(?:(?P<heading>#{1,6})|(?P<bullet>[-*+•]|\d{1,3}[.)])(?= ))? *")
_JOINTS = " ,;:|–—-→"
_BEFORE_A_DATE = re.compile(r"(?i)(?:(?:^|[ (])(?:is|due|deadline|date|by|on|until|bis|am)\b:?)+[ (]*$|\($")
_NO_DEADLINE = re.compile(
    r"(?i)(?:last )?(?:updated|modified|generated|created|released?|assigned|posted|out|opens|starts?)(?: date| on)?"
)
_HTML_TABLE = re.compile(r"<table\b.*?(?:</table>|\Z)", re.I | re.S)
_BAR = re.compile(r"(?<!\\)\|")
_RULE_CELL = re.compile(r":?-+:?")
_LONGEST_ITEM = 14
"""In words, without the date. A longer line is a sentence."""
_PLAIN = 7
"""The level of a line that is neither a heading nor an item."""


class _Line(NamedTuple):
    """A line, with its date taken out."""

    number: int
    level: int
    """Lower for a heading, and higher for what stands further in."""
    is_an_item: bool
    words: str
    date: str
    is_struck: bool
    says_due: bool


def read_notes(text: str, origin: str, options: TableOptions, now: datetime, may_be_a_table: bool) -> Found:
    """Raise NotAList if it has none of the three. With `may_be_a_table`, the whole text is tried as one."""
    tables = _tables_in(text)
    if ITEM.search(text):
        found = read_checklist(text, origin, now)
        for label, _ in tables:
            found.skip(label, "only checkboxes are read here. Put the table in a file of its own")
        found.doubts += _doubts_about_checkboxes(found, text, [table for _, table in tables], now)
        return found
    refusal = NotAList(
        'This has no checklist, no table and no lines with a deadline. Write each task as "- Essay, due 15 March".'
    )
    found = Found(origin)
    if tables or (may_be_a_table and _is_delimited(text)):
        try:
            found = read_tables(tables or [("", text)], origin, options, now, need_dates=len(tables) > 1)
        except NotAList as error:
            refusal = error
        if found.entries and not tables:
            return found
    lines = list(_lines(text, now))
    items = [line for line in lines if line.date and line.is_an_item]
    if found.sheets and (options.columns or not items or any(entry.fields.get("due") for entry in found.entries)):
        if items:
            found.doubts.append(f"Only the tables are read, though line {items[0].number} has a date too.")
        return found
    if not items and (tables or not any(line.date for line in lines)):
        raise refusal
    found = _read_lines(lines, origin, options, now)
    for label, table in tables:
        found.skip(label, "only the lines with a deadline are read here")
        if DATE.search(table):
            found.doubts.append(f"There are dates in {label}, but it is not read.")
    return found


def _is_delimited(text: str) -> bool:
    """Whether most lines have a separator, or none has a date. The comma in "March 3, 2027" is none."""
    lines = [
        re.sub(r"(?i), (?=\d{4}|due\b)|(?<=day),", "", line) for line in text[:20_000].splitlines() if line.strip()
    ]
    separated = sum(bool(re.search(r"[,;\t|]", line)) and not line.startswith(("- ", "* ")) for line in lines)
    return 2 * separated > len(lines) or not any(map(DATE.search, lines))


def _doubts_about_checkboxes(found: Found, text: str, tables: list[str], now: datetime) -> Iterator[str]:
    if any(map(DATE.search, tables)):
        yield "Only the checkboxes are read, though a table has dates too."
    undated = {entry.where for entry in found.entries if not entry.fields.get("due") and not entry.fields.get("done")}
    above = None
    for line in _lines(text, now) if undated else ():
        if f"line {line.number}" not in undated:
            above = above if line.is_an_item else line
        elif above and above.date and len(above.words.split()) <= 4:
            yield f'The tasks below "{shorten(above.date, 30)}" in line {above.number} are given no deadline.'
            return


def _lines(text: str, now: datetime) -> Iterator[_Line]:
    """Yield the lines outside code, tables and a page's front matter."""
    blank = r"\A---\n(?:[\w-]+:.*\n|[ -] .*\n){1,50}---\n|(?is:<table\b.*?(?:</table>|\Z))"
    text, dated = re.sub(blank, lambda match: "\n" * match[0].count("\n"), text), 0
    for number, line, in_code in lines_of(text):
        marker = _MARKER.match(line := line[:1_000])
        assert marker
        start = marker.end()
        if (
            re.match(r"\d\d?\. \w+(?:[:,]| [-–]| \d{4})", line)
            and kind_of(re.split("[:,–-]", line)[0], now) is Kind.DATE
        ):
            start = 0  # "3. März" is no item's number.
        words = plain(without_links(line[start:])).strip()
        if in_code or line.count("|") > 1 or not re.search(r"\w", words):
            continue
        is_struck = bool(re.fullmatch(r"~~[^~]+~~", words))
        is_due = says_due(words)
        words, date = _split_off_date(words.strip("~") if is_struck else re.sub(r"~~.{1,100}?~~ ?", "", words), now)
        check_size(dated := dated + bool(date))
        level = len(marker["heading"] or "") or (_PLAIN + 1 + marker.start("bullet") if marker["bullet"] else _PLAIN)
        yield _Line(number, level, bool(marker["bullet"]), words, date, is_struck, is_due)


def _split_off_date(line: str, now: datetime) -> tuple[str, str]:
    """Return a line without its deadline, and that. It is the longest run of words that is a date, after any "due"."""
    words = list(re.finditer(r"[^\s()]+", line))[:40]
    numbers = [at for at, word in enumerate(words) if re.search(r"\d", word[0])]
    due = next((at for at, word in enumerate(words) if says_due(word[0])), -1)
    for at in sorted(numbers, key=lambda at: at < due)[:6]:
        near = line[words[max(0, at - 1)].start() : words[min(len(words) - 1, at + 2)].end()]
        if not (DATE.search(near) or re.search(r"\d\.? (?:de )?[^\W\d]{3}|\d[月월]", near)):
            continue
        runs = [(start, end) for start in range(max(0, at - 2), at + 1) for end in range(at, min(len(words), at + 7))]
        for start, end in sorted(runs, key=lambda run: run[0] - run[1]):
            run = line[words[start].start() : words[end].end()]
            date = run.strip(f"{_JOINTS}!")
            if date.count("(") == date.count(")") and date[-1:] and _is_a_date(date, now):
                before = _BEFORE_A_DATE.sub("", line[: words[start].start()].rstrip(_JOINTS)).rstrip(_JOINTS)
                after = re.sub(r"^\)|^in class\b", "", line[words[end].end() :].strip()).strip(f"{_JOINTS}.")
                return f"{before} {after}".strip(), date
    return line.strip(_JOINTS), ""


def _is_a_date(words: str, now: datetime) -> bool:
    """A date on the wrong weekday counts, so that it is refused and not read without its weekday."""
    day = written(words, now)
    if day.aside or not DATE.search(day.day):
        return False
    return bool(parsed(re.sub(rf"^(?:due |by |on )*{WEEKDAY}\b[.,]*|{SLOT}", "", day.day), now))


def _read_lines(lines: list[_Line], origin: str, options: TableOptions, now: datetime) -> Found:
    """A line with only a date is that of the line above it, or else of the items below it."""
    found, records, passed, sentences = Found(origin), [], [], []
    above: list[_Line] = []
    has_bullets = any(line.is_an_item and line.date for line in lines)
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        above = [each for each in above if each.level < line.level]
        heads = bool(below and below.level > line.level)
        day_above = next((each.date for each in reversed(above) if each.date and not each.words), "")
        title, date = line.words, line.date or (day_above if line.is_an_item else "")
        if not title and not (heads and line.level != _PLAIN) and above:
            title = above[-1].words
        where = f"line {line.number}"
        if date and _NO_DEADLINE.fullmatch(title):
            found.remarks.append(f'Passed over line {line.number}: "{title}" is no deadline')
        elif title and date and len(title.split()) > _LONGEST_ITEM:
            sentences.append(line.number)
            found.skip(where, "it is a sentence, and not a task with its date")
        elif title and date:
            course = next(
                (each.words for each in reversed(above) if each.level < _PLAIN and is_a_course(each.words)), ""
            )
            cells = {"title": title, "due": date, "course": course, "done": "yes" if line.is_struck else ""}
            records.append(Record(where, cells | ({"kind": title} if is_an_exam(title) and not line.says_due else {})))
        elif not heads and (line.is_an_item or (line.level == _PLAIN and not has_bullets)):
            passed.append(str(line.number))
        above.append(line)
    if len(sentences) >= len(records):
        raise NotAList("This is prose, and not a list of tasks: its dates stand in sentences, or by themselves.")
    add_records(found, records, options.order, now)
    if not found.entries:
        raise NotAList(f"None of its deadlines can be read. {found.skipped[-1]}.")
    if passed:
        numbers = ", ".join(first(passed, 10))
        found.remarks.append(f"Passed over {count(len(passed), 'line')} with no date, at line {numbers}")
    found.doubts += doubts_about_tasks(found.entries, now)
    lost = len(passed) + len(found.skipped)
    if sentences or 3 * lost > lost + len(found.entries):
        found.doubts.append(f"Only short lines with a date are read, which leaves out {count(lost, 'line')}.")
    if twice := next((entry for entry in found.entries if DATE.search(entry.fields["title"])), None):
        found.doubts.append(f"{twice.where.capitalize()} has two dates, and either may be its deadline.")
    return found


# Finding the tables.


def _tables_in(text: str) -> list[tuple[str, str]]:
    """Return each table outside a code block as a label and CSV."""
    tables: dict[int, list[list[str]]] = {}
    above, start, size = "", 0, 0
    for number, line, in_code in lines_of(text):
        if in_code or "|" not in line:
            line, start = "", 0
        elif start:
            check_size(size := size + 1)
            tables[start].append(_cells(line))
        elif above and "-" in line and all(map(_RULE_CELL.fullmatch, _cells(line))):
            check_size(len(tables) + 1)
            start = number - 1
            tables[start] = [_cells(above)]
        above = line
    tables |= _html_tables(text)
    return [(f"the table at line {start}", _as_csv(tables[start])) for start in sorted(tables)]


def _html_tables(text: str) -> dict[int, list[list[str]]]:
    if "<table" not in text.lower():
        return {}
    from deskmate.files.extract.web_pages import html_text

    text = "\n".join("" if in_code else line for _, line, in_code in lines_of(text))
    tables: dict[int, list[list[str]]] = {}
    start, position = 1, 0
    for table in _HTML_TABLE.finditer(text):
        check_size(len(tables) + 1)
        start, position = start + text.count("\n", position, table.start()), table.start()
        source = re.sub(r"(?i)</?a\b[^<>]{0,2000}>", "", table[0]).replace("|", "¦")
        lines = html_text(re.sub(r"(?i)<br ?/?>|</(?:li|p)>", "¶", source), Counter()).splitlines()
        tables[start] = [
            [_tidy(cell.replace("¶", "\n").replace("¦", "|")) for cell in line.split("|")] for line in lines
        ]
    return tables


def _cells(line: str) -> list[str]:
    inner = line[:5_000].strip().removeprefix("|").removesuffix("|")
    return [_tidy(re.sub(r"<br ?/?>", "\n", cell).replace("\\|", "|")) for cell in _BAR.split(inner)]


def _tidy(cell: str) -> str:
    return plain(cell.replace("&nbsp;", " ").strip())


def _as_csv(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
