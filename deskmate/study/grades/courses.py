"""Which names mean the same course: those with one code, and those that the user has renamed or merged."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from deskmate.study.grades.codes import course_code, course_key, display_name
from deskmate.study.task import Task
from deskmate.text import fold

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
