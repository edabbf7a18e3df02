"""The screen Courses: the term's load by week, and each course's figures and hours."""

from typing import Any

from fastapi import APIRouter, Response

from deskmate.desk import Desk
from deskmate.grades import wording
from deskmate.grades.standing import every_standing
from deskmate.planning.weeks import term_load
from deskmate.tasks.courses import NO_COURSE, rename
from deskmate.tasks.task import MAX_COURSE
from deskmate.web.load_chart import OTHERS, chart_of
from deskmate.web.page import ThePage

MAX_COURSES = 24

router = APIRouter()


@router.get("/courses")
def screen(page: ThePage) -> Response:
    """Show the courses, and what its target takes in each."""

    def gather(desk: Desk) -> dict[str, Any]:
        every = every_standing(desk)
        load = term_load({each.course.name: each.course.tasks for each in every}, desk.now)
        courses = [each for each in every if each.course.key or each.scheme.pools or each.scheme.uncounted]
        return {
            "courses": courses,
            "most_courses": len(courses) if page.text("all") else MAX_COURSES,
            "longest_name": MAX_COURSE,
            "load": load,
            "chart": chart_of(load),
            "colourless": (NO_COURSE, OTHERS),
            "wording": wording,
        }

    return page.show("courses.html", gather)


@router.post("/courses/rename")
def rename_course(page: ThePage) -> Response:
    """Rename a course. If another has that name, it joins that one."""
    course, name = page.text("course"), page.text("name")
    return page.change(f"rename {course} to {name}", lambda desk: rename(desk, [course], name))
