"""A made-up term of five courses, for tests and screenshots. Its dates count from today."""

from datetime import timedelta

from deskmate.planning.busy import change_busy
from deskmate.tools import add_study_tasks, complete_tasks, log_time, set_availability, update_tasks

SCREENS = {
    "Today": "/",
    "Week": "/week",
    "Tasks": "/tasks",
    "Estimates": "/tasks/estimates",
    "Courses": "/courses",
    "Ask": "/ask",
    "Reminders": "/reminders",
    "History": "/history",
    "Set-up": "/setup",
    "Other settings": "/setup/settings",
}
# For each course: its weekly work, that work's hours and first day, its exam's day, and its marks so far.
COURSES = {
    "MATH 235": ("Problem set", 3, -11, 17, ["18/20", "16/20"]),
    "BIO 101": ("Lab report", 2.5, -10, 10, ["88%", "91%"]),
    "HIST 210": ("Reading response", 1.5, -13, 31, ["74%", "81%"]),
    "CHEM 120": ("Prelab", 1, -12, 24, ["9/10", "7/10"]),
    "PSYCH 101": ("Quiz", 1, -9, 38, ["85%"]),
}


def fill(desk):
    def day(offset):
        return (desk.now.date() + timedelta(offset)).isoformat()

    set_availability("weekdays 1pm to 9pm, weekends 10am to 5pm")
    for course, (work, hours, first, exam, marks) in COURSES.items():
        weekly = [
            {"title": f"{work} {week + 1}", "hours": hours, "due": day(first + 7 * week), "weight": "3%"}
            for week in range(10)
        ]
        exams = [
            {"title": "Midterm", "hours": 9, "due": f"{day(exam)} 14:00-16:00", "place": "Hall B", "weight": "25%"},
            {"title": "Final", "hours": 14, "due": f"{day(66 + exam // 4)} 09:00-12:00", "weight": "45%"},
        ]
        add_study_tasks([task | {"course": course} for task in weekly + exams])
        for week, mark in enumerate(marks, 1):
            log_time(f"{course} {work} {week}", hours, day(first + 7 * week - 8))
            update_tasks([f"{course} {work} {week}"], mark=mark)
            complete_tasks([f"{course} {work} {week}"])
    add_study_tasks([{"title": "Paper on the Silk Road", "hours": 14, "due": day(20), "course": "HIST 210"}])
    steps = {"Find sources": 3, "Outline": 2, "Draft": 7, "Polish": 2}
    add_study_tasks([{"title": title, "hours": hours} for title, hours in steps.items()], "Silk Road")
    complete_tasks(["Find sources"])
    add_study_tasks([{"title": "Renew library books", "due": day(4)}, {"title": "Email the tutor"}])
    for busy in ("Lectures every weekday 9am to 12pm", "Café shift every Tuesday and Friday 5pm to 9pm"):
        change_busy(desk, [busy], [])
