"""A list on its way in: how it reads with the user's choices, and what it would change. Nothing here stores."""

from calendar import month_name
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from deskmate.desk import Desk
from deskmate.desk.picking import Pick
from deskmate.errors import InvalidInput
from deskmate.files.extract import UNREADABLE_LETTERS
from deskmate.imports import importing
from deskmate.imports.cell_dates import OpenOrder
from deskmate.imports.choices import Choices, headings_of, places_left_out, recall, remember, signs_of
from deskmate.imports.found import Found, Missed, NotAList, Sheet, find_parents, origin_of
from deskmate.imports.importing import Namesake, Source
from deskmate.imports.model_rows import read_class, read_rows
from deskmate.imports.table import TableOptions
from deskmate.language.busy_time import BusyTime
from deskmate.language.deadlines import DateOrder
from deskmate.tasks.changes import TaskEdit
from deskmate.text import count, first, shorten

_ROWS_SHOWN = 8


class Row(NamedTuple):
    """An entry that would add or change a task."""

    id: str
    """It stays the same while columns are chosen."""
    where: str
    edit: TaskEdit
    is_offered: bool


@dataclass
class Effect:
    """What a list would come to with every row ticked."""

    rows: list[Row]
    unchanged: int
    remarks: list[str]


class Preview:
    """It starts from the choices that are remembered for its list, unless it is made `afresh`."""

    def __init__(self, desk: Desk, source: Source, given: TableOptions | None = None, *, afresh: bool = False) -> None:
        self.source, self.name = source, source.name
        self.found = Found(source.origin)
        self.classes: dict[str, BusyTime] = {}
        """The weekly classes that a model has found, by ids like those of rows."""
        self.sheets: list[Sheet] = []
        self.problem: InvalidInput | None = None
        """Why it cannot be read with these choices, if others or a model may do."""
        self.choices = Choices()
        self.unticked: set[str] = set()
        self.namesake: Namesake | None = None
        self.replaces_namesake = False
        self.remembered: Choices | None = None
        """The earlier choices that it goes by."""
        self.unclear_date = OpenOrder.numbers
        self.has_named_columns = given is not None and {"title", "due"} <= given.columns.keys()
        """Whether the titles and the deadlines were both named just now. Then a doubt is said, and not asked about."""
        self._key = ""
        self._path = "" if source.may_have_namesakes else source.origin
        self._earlier = recall(desk, source.known_as)
        self._ids: list[str] = []
        self._effect: Effect | None = None
        self._menus: dict[str, str] = {}
        given = given or TableOptions()
        self._start(given, desk.now, afresh)
        if given.columns and not (self.problem or self.sheets):
            raise InvalidInput(f"{self.name} is no table, so it has no columns to choose. Import it without any.")
        if given.order and not source.sections:
            raise InvalidInput(f"The dates in {self.name} can be read in only one way. Import it without an order.")
        self._first_columns, self._first_used = self.choices.columns, self.columns_used()

    # Reading it.

    def _start(self, given: TableOptions, now: datetime, afresh: bool) -> None:
        for key, earlier in self._earlier.items():
            if not earlier.content:
                kept = {name: text for name, text in earlier.columns.items() if text not in given.columns.values()}
                self._read(replace(earlier, columns=kept | dict(given.columns), order=given.order or earlier.order))
                if self.problem or not (self.found.is_feed or earlier.are_for(self.found, self._path)):
                    continue
            elif earlier.content != self.source.digest:
                continue
            self._key = key
            if afresh or (earlier.content and given.columns):
                break
            if earlier.content:
                self.choices = earlier
                self.take_reading(earlier.rows, earlier.classes, now, earlier.not_placed)
            else:
                is_checked = earlier.is_checked and earlier.headings == headings_of(self.found)
                self.choices = replace(self.choices, is_checked=is_checked)
                self._drop_an_outdated_order(given)
            kept = {name: text for name, text in self.choices.columns.items() if name not in given.columns}
            used = replace(self.choices, columns=kept, order=None if given.order else self.choices.order)
            self.remembered = None if used == Choices() else used
            return self._untick_as_before()
        self.sheets = []
        return self._read(Choices(dict(given.columns), given.order))

    def _drop_an_outdated_order(self, given: TableOptions) -> None:
        """By now the list's own dates may show that the order is the other one."""
        if self.choices.order and not given.order and self.found.skipped:
            with suppress(InvalidInput):
                if len(self.source.read(TableOptions(self.choices.columns)).entries) > len(self.found.entries):
                    self._read(replace(self.choices, order=None))

    def _read(self, choices: Choices) -> None:
        self.choices, self.classes = choices, {}
        try:
            self._take(self.source.read(choices.options))
            self.sheets = self.found.sheets
        except InvalidInput as error:
            self._take(Found(self.source.origin))
            self.problem = error
            if isinstance(error, OpenOrder):
                self.unclear_date = error.numbers
            elif isinstance(error, NotAList) and not self.columns_used():  # Else the menus stay as they were.
                self.sheets = list(error.sheets or self.sheets)

    def _take(self, found: Found) -> None:
        self.found, self.problem, self._effect, self.namesake = found, None, None, None
        seen, self._ids = Counter[str](), []
        for entry in found.entries:
            seen[entry.where] += 1
            self._ids.append(origin_of(f"{entry.where} {seen[entry.where]}"))

    def _untick_as_before(self) -> None:
        self.unticked = self.classes.keys() & self.choices.left_out
        self.untick(places_left_out(self.found, self.choices))

    def take_reading(self, rows: list[str], classes: list[str], now: datetime, not_placed: Iterable[str] = ()) -> None:
        """Go by what a model has made of the file, and name what it says that it has `not_placed`."""
        source = self.source
        same = next((each for each in self._earlier.values() if each.content == source.digest), None)
        found = read_rows(rows, same.origin if same else source.origin, source.known_as, now)
        self.classes = {}
        for line in classes:
            try:
                for entry in read_class(line, now):
                    self.classes[origin_of(repr((line, entry.weekdays, entry.start, entry.last)))] = entry
            except InvalidInput as error:
                found.skip(f'the class "{shorten(line, 60)}"', error.problem.partition(". Write")[0])
        for line in (not_placed := list(not_placed)):
            found.skip("by the model", line)
        if lost := [label for label, text in source.sections if text.endswith(UNREADABLE_LETTERS)]:
            found.remarks.append(f"The model did not get all the letters of {', '.join(first(lost, 10))}. Check those")
        if not (found.entries or self.classes):
            problem = f"The model found no deadline or class in {self.name}. {' '.join(first(found.skipped, 3))}"
            raise InvalidInput(problem.strip())
        self._take(found)
        keys = (key for key, each in self._earlier.items() if each.are_for(found, self._path))
        self._key = self._key or next(keys, "")
        unwanted = self._earlier.get(self._key, Choices()).left_out
        self.choices = Choices(
            left_out=unwanted,
            rows=rows,
            classes=classes,
            not_placed=not_placed,
            content=source.digest,
            origin=same.origin if same else "",
        )
        self._untick_as_before()

    def drop_reading(self) -> None:
        """Go back from a model's reading to the file's own columns."""
        self._menus, self.unticked = {}, set()
        self._read(Choices(self._first_columns))
        self._first_used = self.columns_used()

    @property
    def is_a_models(self) -> bool:
        """Whether its rows are a model's reading."""
        return bool(self.choices.content)

    @property
    def doubts(self) -> list[str]:
        """The reader's, unless the user has settled them."""
        return [] if self.choices.is_checked else self.found.doubts

    @property
    def order_is_open(self) -> bool:
        """Whether the user has to say if the day or the month comes first, or has said it."""
        return bool(self.choices.order) or isinstance(self.problem, OpenOrder)

    @property
    def orders(self) -> dict[DateOrder, str]:
        """What its unclear date means in each."""
        one, other = map(int, self.unclear_date)
        return {"dmy": f"{one} {month_name[other]}", "mdy": f"{month_name[one]} {other}"}

    @property
    def is_hopeless(self) -> bool:
        """Whether no choice and no model can help."""
        can_help = self.sheets or self.order_is_open or isinstance(self.problem, NotAList)
        return self.problem is not None and not can_help

    # Choosing.

    def field_of(self, sheet: Sheet, column: int) -> str:
        """Return the field that a column gives, or ""."""
        chosen = self.choices.columns if self.problem else {}
        named = (name for name, heading in chosen.items() if heading and heading == sheet.headings[column])
        read = (name for name, index in sheet.columns.items() if index == column and name not in chosen)
        is_as_read = not (self.problem and sheet.headings[column] in self._menus)
        return next(named, "") or (next(read, "") if is_as_read else "")

    def columns_used(self) -> list[tuple[str, str]]:
        """Return each field with its heading."""
        return [(name, sheet.headings[index]) for sheet in self.sheets for name, index in sheet.columns.items()]

    def choose_column(self, heading: str, field: str) -> None:
        """Read it again with that column as a field, or as none. A field that is let go returns to where it was."""
        self._menus.pop(heading, None)
        self._menus[heading] = field
        columns = self._first_columns | {name: "" for name, used in self._first_used if used in self._menus}
        columns |= {name: chosen for chosen, name in self._menus.items() if name}
        self._read(replace(self.choices, columns=columns))
        if unwanted := {name: "" for name, used in self.columns_used() if self._menus.get(used) == ""}:
            self._read(replace(self.choices, columns=unwanted | columns))

    def choose_order(self, order: DateOrder | None) -> None:
        """Read it again with that order of day and month."""
        self._read(replace(self.choices, order=order))
        self._first_used = self._first_used or self.columns_used()

    def choose_list(self, replaces_namesake: bool) -> None:
        """Say whether it is a new version of the earlier list of its name."""
        self.replaces_namesake, self._effect = replaces_namesake, None

    def tick(self, ids: Iterable[str], is_wanted: bool) -> None:
        """Take these rows, or leave them out."""
        self.unticked = self.unticked.difference(ids) if is_wanted else self.unticked.union(ids)

    def untick(self, places: Iterable[int]) -> None:
        """Leave out the entries at these places."""
        self.tick([self._ids[index] for index in places], False)

    # What it comes to.

    def find_namesake(self, desk: Desk) -> Found:
        """Return the list under the origin that it will have. Note an earlier list that it may replace."""
        if self.choices.origin or not self.source.may_have_namesakes:
            return self.found
        origin, self.namesake = importing.which_list(desk, self.found)
        return replace(self.found, origin=self.namesake.origin if self.namesake and self.replaces_namesake else origin)

    def effect(self, desk: Desk, *, afresh: bool = False) -> Effect:
        """Compare it with the tasks. That is slow for a long list, so it is done again only `afresh`."""
        if self._effect and not afresh:
            return self._effect
        found = replace(self.find_namesake(desk), remarks=list(self.found.remarks), advice={})
        find_parents(found)
        result = importing.compare(desk, found)[1]
        changes = {task.id: fields for task, fields in result.updates}
        edits = {index: TaskEdit("add", fields=new) for index, new in zip(result.new_entries, result.new, strict=True)}
        edits |= {
            index: TaskEdit("update", task, changes[task.id])
            for index, task in result.matches.items()
            if task.id in changes
        }
        rows = [
            Row(self._ids[index], entry.where, edits[index], entry.is_offered and not edits[index].task)
            for index, entry in enumerate(found.entries)
            if index in edits
        ]
        kept = [f"No longer in the list, and kept: {task}" for task in result.vanished if result.matches]
        self._effect = Effect(rows, len(found.entries) - len(rows), [*found.remarks, *result.remarks, *kept])
        return self._effect

    def new_offers(self, desk: Desk) -> list[Row]:
        """Return the offered events about which the user has not decided."""
        has_any = any(entry.is_offered for entry in self.found.entries)
        rows = self.effect(desk).rows if has_any else []
        return [row for row in rows if row.is_offered and row.id not in self.unticked]

    def in_words(self, desk: Desk) -> list[str]:
        """Return its doubts and its first rows. Of a model's reading, the user sees every row."""
        effect = self.effect(desk)
        rows = [row for row in effect.rows if row.id not in self.unticked]
        shown = len(rows) if self.is_a_models else _ROWS_SHOWN
        lines = [*self.doubts, *first(effect.remarks, 4)]
        lines += [line_of(row, desk.now) for row in rows[:shown]]
        lines += [f"… and {len(rows) - shown:,} more"] if len(rows) > shown else []
        lines += [f"Busy: {entry}" for name, entry in self.classes.items() if name not in self.unticked]
        lines += [f"Already there: {count(effect.unchanged, 'task')}"] if effect.unchanged else []
        return [shorten(line, 900) for line in (*lines, *first(self.found.skipped, max(3, shown // 2)))]

    def ask_about_offers(self, desk: Desk) -> None:
        """Ask which of the offered events are deadlines. With nobody to ask they are taken, since that can be seen."""
        if desk.policy.yes or not desk.policy.allows_changes or not (offers := self.new_offers(desk)):
            return
        why = f"These events in {self.name} may be deadlines, or may be meetings and the like:"
        pick = Pick("Take them as deadlines?", why, [shorten(line_of(row, desk.now), 200) for row in offers])
        if desk.output.ask(pick) is False or pick.places:
            self.tick([row.id for place, row in enumerate(offers) if place not in pick.places], False)

    def ask_about_the_order(self, desk: Desk) -> None:
        """Ask in a terminal whether the day or the month comes first, if that is open."""
        if isinstance(self.problem, OpenOrder) and not desk.policy.yes:
            pick = Pick("Which is it?", self.problem.problem, list(self.orders.values()), only_one=True)
            if desk.output.ask(pick) and pick.places:
                self.choose_order(list(self.orders)[min(pick.places)])

    def store_tasks(self, desk: Desk) -> str:
        """Import the rows that are ticked, and return the report."""
        if self.problem:
            raise self.problem
        found = self.find_namesake(desk)
        if self.is_a_models:
            self.choices = replace(self.choices, origin=found.origin)
        if self.classes and not found.entries:
            return desk.remark(found.skipped).strip()
        left_out = {index for index, name in enumerate(self._ids) if name in self.unticked}
        name = self.name.capitalize() if found.is_feed else self.name
        return importing.apply_import(desk, found, name, left_out=left_out)

    def store_choices(self, desk: Desk) -> str:
        """Remember what was chosen, and that the doubts have been seen."""
        found, left_out = self.found, sorted(self.classes.keys() & self.unticked)
        changes = {row.id for row in self._effect.rows if row.edit.task} if self._effect else set()
        for name, signs in zip(self._ids, signs_of(found), strict=True) if self.unticked else ():
            if name in self.unticked:  # A task that was spared one change follows the list's next.
                left_out += [signs.exact] if name in changes else signs
        offered = {name for name, entry in zip(self._ids, found.entries, strict=True) if entry.is_offered}
        choices = replace(
            self.choices,
            is_checked=self.choices.is_checked or bool(found.doubts),
            left_out=left_out,
            takes_offered=not (found.is_feed and offered and offered <= self.unticked),
        ).made_for(found, self._path)
        own_key = f"{self.source.known_as} {origin_of(repr((choices.headings, choices.some_rows, choices.content)))}"
        return remember(desk, self.source.known_as if found.is_feed else self._key or own_key, choices, self.name)


def line_of(row: Row, now: datetime) -> str:
    """Return what a row would do, as its receipt would say it."""
    return f"{row.edit.verb.capitalize()} {row.edit.describe(row.edit.expected(now.tzinfo))}"


def left_out_of_feed(desk: Desk, found: Found) -> set[int]:
    """Return the entries that a sync leaves out. If the user wanted no offered event, a new one is only named."""
    choices = recall(desk, found.origin).get(found.origin, Choices())
    left_out = places_left_out(found, choices)
    for index, entry in enumerate(found.entries):
        if entry.is_offered and not choices.takes_offered and index not in left_out:
            left_out.add(index)
            found.missed.append(Missed(entry.fields["title"], "it may be no deadline, like those that you left out"))
    return left_out
