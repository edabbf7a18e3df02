"""What a small model may choose from, and the examples that teach it. docs/evals.md has what they are worth.

Names that could be confused begin with the same word, such as move_deadline and move_file. The model echoes the
user's verb first, and only then looks at the rest. So a deadline can be both moved and set.
Run the dev split on two models before and after changing a word.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Choice(NamedTuple):
    """One plain use of a built-in tool."""

    tool: str
    fields: str = ""
    """What the model fills in. A question mark follows one that may be left out."""
    fixed: Mapping[str, Any] = {}
    """Arguments that always go with it."""


CHOICES = {
    "add_task": Choice("add_study_task", "title hours? due? repeat?"),
    "add_exam": Choice("add_study_task", "title due place?", {"exam": True}),
    "show_tasks": Choice("list_tasks", "due_by?"),
    "mark_done": Choice("complete_tasks", "task"),
    "move_deadline": Choice("update_tasks", "task due"),
    "set_deadline": Choice("update_tasks", "task due"),
    "set_estimate": Choice("update_tasks", "task hours"),
    "set_priority": Choice("update_tasks", "task priority"),
    "rename_task": Choice("update_tasks", "task title"),
    "record_grade": Choice("update_tasks", "task mark"),
    "delete_task": Choice("delete_tasks", "task"),
    "log_time": Choice("log_time", "task hours day?"),
    "hours_studied": Choice("study_report", "period?"),
    "plan_week": Choice("plan_week"),
    "show_calendar": Choice("busy_time"),
    "add_event": Choice("busy_time", "add"),
    "delete_event": Choice("busy_time", "remove"),
    "set_study_times": Choice("set_availability", "times"),
    "show_reminders": Choice("remind_me"),
    "set_reminder": Choice("remind_me", "when about?"),
    "show_grades": Choice("course_grades", "course? target?"),
    "show_courses": Choice("list_courses"),
    "rename_course": Choice("rename_courses", "course name"),
    "list_files": Choice("list_files", "path?"),
    "read_file": Choice("read_file", "path"),
    "search_files": Choice("search_files", "query"),
    "write_file": Choice("write_file", "path content", {"append": True}),
    "edit_file": Choice("edit_file", "path old new"),
    "move_file": Choice("move_files", "source destination"),
    "rename_file": Choice("move_files", "source destination"),
    "copy_file": Choice("copy_files", "source destination"),
    "delete_file": Choice("delete_files", "path"),
    "unzip": Choice("unpack_archive", "path destination"),
    "import_tasks": Choice("import_tasks", "path?"),
    "export_tasks": Choice("export_tasks", "path"),
    "calculate": Choice("calculate", "expression"),
    "convert_units": Choice("unit_convert", "value from_unit to_unit"),
    "get_weather": Choice("get_weather", "city"),
    "search_papers": Choice("search_papers", "query"),
}

ABOUT_A_TASK = {"show_tasks", "set_reminder", *(name for name in CHOICES if CHOICES[name].fields.startswith("task"))}
"""The choices that show a task that the user has, or act on one."""

WITHOUT_A_TOOL = {
    "greet": "At your service. Say what to add, change or look up.",
    "none": "I found no tool for that. I can add, change, finish and list tasks, plan your week, and work on files. "
    "To take a turn back, use the undo command.",
}
"""Two more choices, and what Deskmate then says."""

EXAMPLES: list[tuple[str, str, *tuple[str, ...]]] = [
    ("weather in Oslo?", "get_weather", "Oslo"),
    ("find research papers on coral reefs", "search_papers", "coral reefs"),
    ("import term.csv", "import_tasks", "term.csv"),
    ("refresh my feeds", "import_tasks"),
    ("export my tasks to plan.ics", "export_tasks", "plan.ics"),
    ("unpack slides.zip into Art", "unzip", "slides.zip", "Art"),
    ('write "call Ana" in memo.txt', "write_file", "memo.txt", "call Ana"),
    ("in poem.md replace teh with the", "edit_file", "poem.md", "teh", "the"),
    ("make a copy of cv.md called cv2.md", "copy_file", "cv.md", "cv2.md"),
    ("rename a.md to b.md", "rename_file", "a.md", "b.md"),
    ("move cv.md into the Jobs folder", "move_file", "cv.md", "Jobs/"),
    ("delete scan.png", "delete_file", "scan.png"),
    ("what is in the Art folder", "list_files", "Art"),
    ("open memo.txt", "read_file", "memo.txt"),
    ("what do my notes say about tides", "search_files", "tides"),
    ("which courses am I taking", "show_courses"),
    ("the Latin course should be called LAT 200", "rename_course", "Latin", "LAT 200"),
    ("what do I need on the Latin final to get 70%", "show_grades", "Latin", "70%"),
    ("what is my average so far", "show_grades"),
    ("got 17/20 on the music quiz", "record_grade", "music quiz", "17/20"),
    ("3 miles in km", "convert_units", "3", "miles", "km"),
    ("how many teaspoons make a cup", "convert_units", "1", "cup", "teaspoons"),
    ("what is twelve times 8", "calculate", "12 * 8"),
    ("15% of 240", "calculate", "0.15 * 240"),
    ("my usual study times are weekdays 4 to 9 pm", "set_study_times", "weekdays 4 to 9 pm"),
    ("tell me my reminders", "show_reminders"),
    ("remind me Friday at 9 to phone the bank", "set_reminder", "Friday at 9", "phone the bank"),
    ("ping me two hours before the film review", "set_reminder", "two hours before", "film review"),
    ("what is on my calendar for Monday", "show_calendar"),
    ("do I have any appointments", "show_calendar"),
    ("working Saturday 9 to 3, so no studying", "add_event", "work Saturday 9 to 3"),
    ("put choir on my calendar every Monday 7-9pm", "add_event", "choir every Monday 7-9pm"),
    ("going away 2 to 4 May, can't study", "add_event", "away 2 to 4 May"),
    ("the haircut is off, take it out of my calendar", "delete_event", "haircut"),
    ("Latin exam on 3 June 9-11am in room 5", "add_exam", "Latin exam", "3 June 9-11am", "room 5"),
    ("how many hours did I study last week", "hours_studied", "last week"),
    ("what should I work on today", "plan_week"),
    ("am I going to make my deadlines", "plan_week"),
    ("the botany review is urgent", "set_priority", "botany review", "high"),
    ("the botany review will take 7 hours", "set_estimate", "botany review", "7 hours"),
    ("who was Napoleon", "none"),
    ("worked on the ethics summary for 25 minutes", "log_time", "ethics summary", "25 minutes"),
    ("did 2h on the poster yesterday", "log_time", "poster", "2h", "yesterday"),
    ("take dusting off my to do list", "delete_task", "dusting"),
    ("drop the robotics demo", "delete_task", "robotics demo"),
    ("thanks, bye", "greet"),
    ("push the music quiz to Saturday", "move_deadline", "music quiz", "Saturday"),
    ("the poster is now due 9 June", "move_deadline", "poster", "9 June"),
    ("the ethics summary can wait until Monday", "move_deadline", "ethics summary", "Monday"),
    ("new date for the film review: the 9th", "set_deadline", "film review", "the 9th"),
    ("rename the poster task to Bee poster", "rename_task", "poster", "Bee poster"),
    ("is dusting on my list", "show_tasks"),
    ("when is the poster due", "show_tasks"),
    ("what is due this week", "show_tasks", "this week"),
    ("read me my to do list", "show_tasks"),
    ("sent in the zoology sketch", "mark_done", "zoology sketch"),
    ("cross off task 14", "mark_done", "#14"),
    ("the film review is finished", "mark_done", "film review"),
    ("remind me to buy stamps", "add_task", "Buy stamps"),
    ("i need to sort the recycling tonight", "add_task", "Sort the recycling", "", "tonight"),
    ("I must pay the rent by 9 June", "add_task", "Pay the rent", "", "9 June"),
    ("put watering the plants on my list", "add_task", "Water the plants"),
    ("add 4 hours of Latin translation", "add_task", "Latin translation", "4 hours"),
]
"""A message, its choice, and the values of that choice's fields in their order."""
