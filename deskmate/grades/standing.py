"""Where a student stands in a course: the average so far, the best still possible, and the mark needed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.grades import arithmetic, letters
from deskmate.grades.arithmetic import Share
from deskmate.grades.letters import Scale
from deskmate.grades.reading import scheme_of
from deskmate.grades.scheme import NOISE, Scheme
from deskmate.language import similar
from deskmate.language.amounts import parse_mark
from deskmate.tasks import drafts
from deskmate.tasks.courses import Course, Names, course_names, find_courses
from deskmate.tasks.lookup import find_tasks
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task
from deskmate.text import fold, shorten

Outlook = Literal["safe", "possible", "out of reach"]


@dataclass(frozen=True)
class Standing:
    """One course's grade. Every figure is in percent, and is None where the scheme has a problem."""

    course: Course
    scheme: Scheme
    given_scale: Scale = field(default_factory=dict)
    target: float | None = None
    target_letter: str = ""
    supposed: tuple[Task, ...] = ()
    """The tasks whose marks are only a "what if"."""
    notes: tuple[str, ...] = ()

    @cached_property
    def shares(self) -> list[Share]:
        """Every item, with its weight."""
        return [share for pool in self.scheme.pools for share in arithmetic.shares_of(pool)]

    @property
    def graded(self) -> list[Share]:
        """The items that have a mark, extra credit and dropped ones too."""
        return [share for share in self.shares if share.item.mark is not None]

    @property
    def to_come(self) -> list[Share]:
        """The items that need a mark. Extra credit needs none."""
        return [share for share in self.shares if share.item.mark is None and not share.is_bonus]

    @property
    def graded_weight(self) -> float:
        """The weight of the marks that count."""
        return sum(share.weight for share in self.graded if not share.is_bonus)

    @property
    def unlisted_weight(self) -> float:
        """What the tasks leave of 100."""
        return arithmetic.unlisted_weight(self.scheme)

    @property
    def remaining_weight(self) -> float:
        """The weight that has no mark yet."""
        return sum(share.weight for share in self.to_come) + self.unlisted_weight

    @property
    def is_finished(self) -> bool:
        """Whether nothing is left to mark."""
        return not (self.to_come or self.unlisted_weight)

    @property
    def points(self) -> float | None:
        """What a course that goes by points is out of."""
        counted = (share.points for share in self.shares if self.scheme.is_by_points and not share.is_bonus)
        return round(sum(counted), 4) or None

    @property
    def scale(self) -> Scale:
        """Its letters, in percent."""
        return letters.in_percent(self.given_scale, self.points)

    @property
    def average(self) -> float | None:
        """The average so far. Extra credit in percent adds just that, and in points it adds to the points so far."""
        if self.scheme.problems or not self.graded_weight:
            return None
        earned, extra = (
            sum(share.weight * (share.item.mark or 0) for share in self.graded if share.is_bonus == is_bonus)
            for is_bonus in (False, True)
        )
        return earned / self.graded_weight + extra / (self.graded_weight if self.scheme.is_by_points else 100)

    def final_grade(self, on_the_rest: float) -> float | None:
        """Return the course's grade if all that remains gets this mark."""
        return None if self.scheme.problems else arithmetic.final_grade(self.scheme, on_the_rest)

    @cached_property
    def needed(self) -> float | None:
        """The mark on the rest that reaches the target. None with no target, or when nothing remains."""
        if self.target is None or self.is_finished or self.scheme.problems:
            return None
        return arithmetic.mark_needed(self.scheme, self.target)

    @property
    def outlook(self) -> Outlook | None:
        """How the target stands, if there is one."""
        worst, best = self.final_grade(0), self.final_grade(100)
        if self.target is None or worst is None or best is None:
            return None
        return "safe" if worst >= self.target - NOISE else "possible" if best >= self.target - NOISE else "out of reach"

    def with_target(self, text: str) -> "Standing":
        """Return it with a target such as "80" or "A-"."""
        target, letter = letters.parse_target(text, self.scale, self.points)
        return replace(self, target=target, target_letter=letter)

    def public(self) -> dict[str, Any]:
        """Return it as `grades --json` prints it."""
        average = self.average
        return {
            "course": self.course.name if self.course.key else None,
            "graded_weight": _round(self.graded_weight),
            "average": _round(average),
            "letter": (average is not None and letters.letter_for(average, self.scale)) or None,
            "needed": _round(self.needed),
            "target": _round(self.target),
            "outlook": self.outlook,
            "secured": _round(self.final_grade(0)),
            "best": _round(self.final_grade(100)),
            "points": self.points,
            "listed_weight": _round(self.scheme.listed_weight),
            "unlisted_weight": _round(self.unlisted_weight),
            "remaining_weight": _round(self.remaining_weight),
            "graded": [_public(share) for share in self.graded],
            "to_come": [_public(share) for share in self.to_come],
            "unweighted": [{"id": task.id, "title": task.title, "mark": task.mark} for task in self.scheme.uncounted],
            "problems": self.scheme.problems,
        }


def _public(share: Share) -> dict[str, Any]:
    task, figures = share.item.task, {"weight": _round(share.weight), "mark": share.item.mark}
    return {"id": task.id, "title": task.title, **figures, "bonus": share.is_bonus, "dropped": share.is_dropped}


def _round(percent: float | None) -> float | None:
    return None if percent is None else round(float(percent), 4)


def standings(tasks: Sequence[Task], names: Names, now: datetime, scales: Mapping[str, Scale] = {}) -> list[Standing]:
    """Return the standing in each course. Give it finished tasks too."""
    tree = Steps(tasks, with_categories=True)
    courses = names.courses(_in_its_parents_course(task, tree) for task in tasks)
    return [Standing(course, scheme_of(course.tasks, now), scales.get(course.key, {})) for course in courses]


def _in_its_parents_course(task: Task, tree: Steps) -> Task:
    course = next((each.course for each in (task, *tree.parents(task)) if each.course), None)
    return task if course == task.course else replace(task, course=course)


def every_standing(desk: Desk) -> list[Standing]:
    """Return the standing in each course, also in one with no scheme, with the target that is remembered."""
    found = standings(desk.client.all(), course_names(desk), desk.now, letters.scales(desk))
    return _with_targets(desk, found, wanted="")


def course_standings(
    desk: Desk, course: str = "", target: float | str = "", what_if: Sequence[str] = ()
) -> list[Standing]:
    """Return the standing in the courses that are named, or else in each that has a weight, points or a mark.

    `what_if` holds marks such as "final=70", which are not stored. A target for one course is remembered.
    """
    names, tasks, scales = course_names(desk), desk.client.all(), letters.scales(desk)
    found = _named(standings(tasks, names, desk.now, scales), names, course)
    if supposed := dict(_supposed(desk, found, text) for text in what_if):
        tasks = [replace(task, mark=supposed.get(task.id, task.mark)) for task in tasks]
        keys = {each.course.key for each in found if any(task.id in supposed for task in each.course.tasks)}
        found = [each for each in standings(tasks, names, desk.now, scales) if each.course.key in keys]
        found = [replace(each, supposed=tuple(t for t in each.course.tasks if t.id in supposed)) for each in found]
    return _with_targets(desk, found, str(target).strip())


def _with_targets(desk: Desk, found: list[Standing], wanted: str) -> list[Standing]:
    remembered = letters.targets(desk)
    if not wanted:
        return [_with_old_target(each, remembered.get(each.course.key)) for each in found]
    is_cleared = fold(wanted) == "none"
    found = found if is_cleared else _with_new_target(found, wanted)
    may_store = len(found) == 1 and found[0].course.key and not found[0].supposed and desk.policy.allows_changes
    if may_store and remembered.get(found[0].course.key) != (None if is_cleared else wanted):
        letters.remember_target(desk, found[0].course.name, None if is_cleared else wanted)
        return [replace(found[0], notes=(f"The target is {'forgotten' if is_cleared else 'remembered'}.",))]
    return found


def _named(every: list[Standing], names: Names, course: str) -> list[Standing]:
    if not course.strip():
        return [each for each in every if each.scheme.pools or each.scheme.uncounted]
    keys = {found.key for found in find_courses(names, [each.course for each in every], course)}
    return [each for each in every if each.course.key in keys]


def _with_new_target(found: list[Standing], wanted: str) -> list[Standing]:
    """A letter is for the courses that have it, as long as one does."""
    if not found:
        letters.parse_target(wanted, {})
    knowing = [each for each in found if fold(wanted) in map(fold, each.scale)] or found
    return [each.with_target(wanted) if each in knowing else each for each in found]


def _with_old_target(standing: Standing, text: str | None) -> Standing:
    try:
        return standing.with_target(text) if text else standing
    except InvalidInput:
        return replace(standing, notes=(f"The target {text} is not on the letter scale any more. Give another.",))


def _supposed(desk: Desk, found: Sequence[Standing], text: str) -> tuple[int, float]:
    """Read "final=70". Among the courses in question, a title needs no course's name."""
    name, _, mark = (part.strip() for part in text.rpartition("="))
    if not (name and mark):
        raise InvalidInput(f'"{shorten(text, 60)}" is unclear. Give a task and a mark, as in "final=70".')
    tasks = [task for each in found for task in each.course.tasks]
    counted = [task for task in tasks if task.mark is None and not re.fullmatch(r"#?\d+", name)]
    exact = [task for task in counted if fold(task.title) == fold(name)]
    matches = exact or [task for task in counted if similar.covers(task.title, name)]
    task, *others = matches if len(matches) == 1 else find_tasks(desk, [name])
    if others or task.id not in {each.id for each in tasks}:
        raise InvalidInput(f'"{shorten(name, 60)}" is not one task of that course. Give its id.')
    category = next((each for each in tasks if each.id == task.parent), None)
    return task.id, parse_mark(drafts.with_mark_in(category, {"mark": mark}, task)["mark"], task.out_of)
