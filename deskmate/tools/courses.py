"""The tools for courses and their grades."""

from typing import NotRequired

from typing_extensions import TypedDict

from deskmate.desk import current_desk, tool
from deskmate.grades import syllabus, wording
from deskmate.grades.standing import course_standings
from deskmate.tasks import courses as course_actions
from deskmate.toolkit import Effect


class Part(TypedDict):  # One line of a syllabus's grading.
    title: str
    worth: str
    tasks: NotRequired[list[str]]


@tool(Effect.READS)
def course_grades(course: str = "", target: int | float | str = "", what_if: list[str] | None = None) -> str:
    """Work out grades from weights, points and marks. Answers "what do I need on the final for an A-?".

    Args:
        course: Only this course: "MATH 235".
        target: The grade wanted: "80%", "A-".
        what_if: Marks to suppose, and not store: ["final=70%"].

    Returns:
        The average, and the mark needed.
    """
    return wording.in_words(course_standings(current_desk(), course, target, what_if or ()))


@tool(Effect.CHANGES)
def set_grading(course: str, parts: list[Part] | None = None, scale: str = "") -> str:
    """Set a course's whole grading scheme, as its syllabus says.

    Args:
        course: Its name.
        parts: A title is a task's, or makes one. worth: "30%", "50 points", "5% extra credit"; of a category:
            "20%, 6 items", "20%, best 9 of 11", "20%, drop lowest 1". tasks: a category's ids or title words: ["quiz"].
        scale: Each letter's lowest grade: "A 93, A- 90".

    Returns:
        The scheme.
    """
    return syllabus.set_scheme(current_desk(), course, parts or [], scale)


@tool(Effect.READS)
def list_courses() -> str:
    """Show the user's courses.

    Returns:
        Each, with its other names.
    """
    desk = current_desk()
    return wording.courses_in_words(course_actions.all_courses(desk), desk.now)


@tool(Effect.CHANGES)
def rename_courses(courses: list[str], name: str) -> str:
    """Rename a course, or merge several by giving them one name.

    Args:
        courses: Their present names: ["MATH 235"].
        name: The new name, or the course to join.

    Returns:
        What was renamed.
    """
    return course_actions.rename(current_desk(), courses, name)
