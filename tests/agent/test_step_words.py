"""A call, and a receipt that names its tool, in plain words."""

import pytest

from deskmate.agent.step_words import in_plain_words, with_plain_names
from deskmate.desk.events import Call
from deskmate.toolkit import ToolCall

EDITS = [{"old": "Teh", "new": "The"}, {"old": "very ", "new": ""}]


@pytest.mark.parametrize(
    ("tool", "arguments", "line"),
    [
        ("edit_file", {"path": "a.docx", "old": "Teh", "new": "The"}, "Edit file: a.docx, “Teh” to “The”"),
        ("edit_file", {"path": "a.docx", "edits": EDITS}, "Edit file: a.docx, “Teh” to “The”; take out “very”"),
        ("convert_files", {"destination": "a.pdf", "sources": ["a.docx"]}, "Convert files: a.docx to a.pdf"),
        ("copy_files", {"copies": [{"source": "{a}", "destination": "b"}]}, "Copy files: {a} to b"),
        ("pin_block", {"task": "Essay", "to": "Monday"}, "Pin block: Essay to Monday"),
        ("unit_convert", {"value": 5, "from_unit": "km", "to_unit": "mi"}, "Unit convert: 5 km to mi"),
        ("water_plant", {"name": "fern", "days": 3}, "Water plant: fern, days 3"),
    ],
)
def test_a_call_reads_naturally(tool, arguments, line):
    assert in_plain_words(Call(ToolCall(tool, arguments))) == line


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("water_plant: There is no fern.", "Water plant: There is no fern."),
        ("Ran water_plant: Done.", "Ran water plant: Done."),
        ("Run water_plant?", "Run water plant?"),
        ("Created water_plant.py", "Created water_plant.py"),
        ("my_list: It is empty.", "my_list: It is empty."),
    ],
)
def test_only_the_name_of_a_tool_that_was_called_is_reworded(text, shown):
    assert with_plain_names(text, ["water_plant"]) == shown
