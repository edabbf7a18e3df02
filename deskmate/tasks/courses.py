"""Courses: which names mean the same one, and how the user renames and merges them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from deskmate.desk import Desk
from deskmate.desk.rows import save_rows
from deskmate.errors import BadArgument, InvalidInput, NoMatch
from deskmate.language.course_codes import course_code, course_key, display_name
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.task import MAX_COURSE, Task
from deskmate.text import first, fold, one_line, shorten

NO_COURSE = "No course"

_WORDS = re.compile(r"\d+(?:[a-z](?![a-z]))?|[^\s\d_.,:()\-]+")


@dataclass(frozen=True)
class Course:
    """One course and its tasks. Those that have no course make one with the key ""."""

    key: str
    name: str
    other_names: list[str]
    tasks: list[Task]


class Names:
    """The names that the user has given to courses. `given` leads from each earlier name to today's."""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self.given = dict(given or {})
        self._by_key = {course_key(each): new for old, new in self.given.items() for each in (old, new)}

    def name(self, course: str | None) -> str | None:
        """Return the name that the user gave this course, or else the course as it is."""
        return self._by_key.get(course_key(course), course)

    def key(self, course: str | None) -> str:
        """Return what all names of this course share."""
        return course_key(self.name(course))

    def on(self, task: Task) -> Task:
        """Return the task with its course under today's name."""
        name = self.name(task.course)
        return task if name == task.course else replace(task, course=name)

    def all_of(self, course: str | None) -> list[str]:
        """Return this spelling, today's name and the earlier ones."""
        name = self.name(course)
        earlier = [old for old, new in self.given.items() if new == name]
        return [each for each in dict.fromkeys((course, name, *earlier)) if each]

    def courses(self, tasks: Iterable[Task]) -> list[Course]:
        """Group tasks by course, in order of name. Those with no course come last."""
        groups = defaultdict(list)
        for task in tasks:
            groups[self.key(task.course)].append(task)
        courses = []
        for key, members in groups.items():
            spellings = {name for course in {task.course for task in members} for name in self.all_of(course)}
            name = self._by_key.get(key) or display_name(spellings) or NO_COURSE
            courses.append(Course(key, name, sorted(spellings - {name}), members))
        return sorted(courses, key=lambda course: (not course.key, fold(course.name)))

    def matching(self, courses: Iterable[Course], wanted: str) -> list[Course]:
        """Return the course with that code or, for words such as "bio", each that has them in one of its names."""
        key, is_code = self.key(wanted), course_code(wanted) is not None
        return [
            course
            for course in courses
            if course.key == key
            or (course.key and not is_code and any(_has(name, wanted) for name in (course.name, *course.other_names)))
        ]

    def after_renaming(self, courses: Iterable[Course], name: str) -> dict[str, str]:
        """Return `given` as it is once all these courses have this name."""
        earlier = [each for course in courses for each in (course.name, *course.other_names)]
        keys = {self.key(each) for each in (name, *earlier)}
        moved = [old for old, new in self.given.items() if course_key(new) in keys]
        return self.given | dict.fromkeys((*moved, *earlier), name)


def _has(name: str, wanted: str) -> bool:
    """Whether each word is part of the name, and each number is whole there."""
    text, words = fold(name), _WORDS.findall(fold(wanted))
    whole = _WORDS.findall(text)
    return bool(words) and all(word in whole if word[0].isdigit() else word in text for word in words)


def course_names(desk: Desk) -> Names:
    """Return the renames and merges so far."""
    return Names(desk.database.rows("course_name"))


def all_courses(desk: Desk) -> list[Course]:
    """Return each course that has a task."""
    return [course for course in course_names(desk).courses(desk.client.all()) if course.key]


def find_courses(names: Names, courses: Sequence[Course], wanted: str) -> list[Course]:
    """Return the course that has this name or, failing that, those that have these words in theirs."""
    matches = names.matching(courses, wanted)
    if not matches:
        known = f"The courses are: {_listed(courses)}." if any(each.key for each in courses) else "No task has one yet."
        raise NoMatch(f'No course matches "{shorten(wanted, 60)}". {known}')
    return [course for course in matches if course.key == names.key(wanted)] or matches


def merge(desk: Desk, course: str, into: str) -> str:
    """Make one course part of another that exists."""
    return rename(desk, [course], one_course(desk, into).name)


def one_course(desk: Desk, wanted: str) -> Course:
    """Return the only course that some words name."""
    if not wanted.strip():
        raise BadArgument("No course was named. Say which.")
    return one_among(course_names(desk), all_courses(desk), wanted)


def rename(desk: Desk, old_names: Sequence[str], new_name: str) -> str:
    """Give courses one name, on their tasks and for those to come. If another course has it, they join that one."""
    name = one_line(new_name)
    if not old_names or not all(map(fold, old_names)) or not name:
        raise BadArgument("Give the course, and the name that it is to have.")
    if len(name) > MAX_COURSE:
        raise InvalidInput(f"A course's name has at most {MAX_COURSE} characters. Shorten it.")
    if fold(name) == "none":
        raise InvalidInput('"none" is no name. To take tasks out of a course, edit them with the course "none".')
    with desk.lock():
        names = course_names(desk)
        courses = [course for course in names.courses(desk.client.all()) if course.key]
        chosen = {course.key: course for course in (one_among(names, courses, old) for old in old_names)}
        for course in courses:
            if course.key == names.key(name) and course.key not in chosen:
                chosen[course.key], name = course, course.name
        tasks = [task for course in chosen.values() for task in course.tasks]
        edits = [TaskEdit("update", task, {"course": name}) for task in tasks if task.course != name]
        given = names.after_renaming(chosen.values(), name)
        if not edits and (given == names.given or not any(course.other_names for course in chosen.values())):
            return desk.remark([f"{name} has that name already."]).strip()
        told = change_tasks(desk, edits) if edits else ""
        was = " and ".join(course.name for course in chosen.values())
        remark = f": {was} {'are now one course,' if len(chosen) > 1 else 'is now'} {name}"
        return f"{save_rows(desk, {'course_name': given}, 'your courses', remark)}\n{told}".strip()


def one_among(names: Names, courses: Sequence[Course], wanted: str) -> Course:
    """Return the only one of these courses that some words name."""
    matches = find_courses(names, courses, wanted)
    if len(matches) > 1:
        raise InvalidInput(f'"{shorten(wanted, 60)}" matches several courses: {_listed(matches)}. Say which.')
    return matches[0]


def _listed(courses: Sequence[Course]) -> str:
    return "; ".join(first([course.name for course in courses if course.key], 12))
