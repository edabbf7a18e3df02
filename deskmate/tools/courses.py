"""The tools for courses and their grades."""

from deskmate.desk import current_desk, tool
from deskmate.grades import wording
from deskmate.grades.standing import course_standings
from deskmate.tasks import courses as course_actions
from deskmate.toolkit import Effect


@tool(Effect.READS)
def course_grades(course: str = "", target: int | float | str = "") -> str:
    """Work out grades from the tasks' weights and marks. Answers "what do I need on the final for 80%?".

    Args:
        course: Only this course: "MATH 235".
        target: The grade wanted: "80%".

    Returns:
        Each course's average so far, the best still possible, and the mark needed on the rest.
    """
    return wording.in_words(course_standings(current_desk(), course, target))


@tool(Effect.READS)
def list_courses() -> str:
    """Show the user's courses.

    Returns:
        A line for each, with its number of tasks and its other names.
    """
    desk = current_desk()
    return wording.courses_in_words(course_actions.all_courses(desk), desk.now)


@tool(Effect.CHANGES)
def rename_courses(courses: list[str], name: str) -> str:
    """Rename a course, or merge several by giving them one name. It holds for later tasks too.

    Args:
        courses: Their present names: ["MATH 235"].
        name: The new name, or the course to merge them into.

    Returns:
        The name, and the tasks that took it.
    """
    return course_actions.rename(current_desk(), courses, name)
