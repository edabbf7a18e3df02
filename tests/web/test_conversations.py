"""On Ask: earlier conversations, steps in plain words, and an answer as it is written."""

import queue

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from deskmate import current_desk, read_only
from deskmate.desk.events import Words
from tests.scripted import Raw, call
from tests.support import plant

LONG = "\n\n".join(f"Paragraph {number}" for number in range(60))


def say(page, request):
    page.get_by_label("Your request").fill(request)
    page.keyboard.press("Enter")


@pytest.fixture
def earlier(page, model, cli, folder, user):
    """Two conversations from the terminal. In the older, a task was added and a move declined."""
    plant(folder, {"a.txt": "A"})
    move = call("move_files", moves=[{"source": "a.txt", "destination": "notes/"}])
    model.will([call("read_file", path="a.txt"), call("add_study_task", title="Essay"), move], "All done.", "Hello.")
    cli("Sort out #file:a.txt")
    cli("Hi <b>there</b>")
    page.goto("./ask")
    page.get_by_role("button", name="Sort out #file:a.txt Fri 25 Dec 2026 10:00").click()
    expect(page.locator("#talk")).to_contain_text("All done.")


def test_a_reopened_conversation_has_its_receipts_and_its_undo(earlier, page, model, tasks):
    talk = page.locator("#talk")
    expect(talk.locator(".request")).to_have_text("You: Sort out #file:a.txt")
    expect(talk.locator(".receipt")).to_contain_text(["✓ Added #1 Essay", "✗ Move files: Not done: the answer was no."])
    page.get_by_role("button", name="Undo: Sort out").click()
    expect(talk.get_by_text("undone", exact=True)).to_be_visible()
    assert tasks() == []
    model.will("It is gone.")
    say(page, "Is it there?")
    expect(talk).to_contain_text("It is gone.")
    assert "undone: Added #1 Essay" in model.saw
    expect(talk.locator(".request").last).to_have_text("You: Is it there?")


def test_steps_are_plain_words_with_the_call_folded_beneath(earlier, page):
    steps = ["Read a.txt", "Add study task: Essay", "Move files: a.txt to notes/ (it did not work)"]
    expect(page.locator(".call summary")).to_have_text(steps)
    expect(page.get_by_text('read_file(path="a.txt")')).to_be_hidden()
    page.get_by_text("Read a.txt").click()
    expect(page.get_by_text('read_file(path="a.txt")')).to_be_visible()


def test_the_list_can_be_read_by_everyone_in_a_narrow_window(earlier, page):
    page.set_viewport_size({"width": 360, "height": 740})
    found = Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_deleting_the_open_conversation_asks_and_clears_the_screen(earlier, page, cli):
    page.get_by_role("button", name="Delete: Sort out").click()
    page.get_by_role("dialog").get_by_role("button", name="Yes").click()
    expect(page.locator("#conversations .title")).to_have_text(["Hi <b>there</b>"])
    expect(page.locator("#talk article")).to_have_count(0)
    assert len(cli.json("conversations")) == 1


@pytest.fixture
def write(page, site, model):
    """Begin a turn in which `write(TEXT)` tells the event Words. `write(None)` lets it go on."""
    texts = queue.Queue()

    @read_only
    def dictate() -> None:
        """Write slowly."""
        while (text := texts.get(timeout=60)) is not None:
            current_desk().output.tell(Words(text))

    site.tools = [dictate]
    model.will(call("dictate"))
    page.goto("./ask")
    say(page, "Explain")
    expect(page.get_by_text("Dictate", exact=True)).to_be_visible()
    yield texts.put
    texts.put(None)


def test_a_draft_grows_and_gives_way_to_the_answer(page, model, write):
    draft, voice = page.locator(".draft"), page.locator("header [aria-live]")
    model.will("The whole answer.")
    write("**So** <i>far</i>")
    expect(draft.locator("strong")).to_have_text("So")
    expect(draft).to_contain_text("<i>far</i>")
    expect(draft.get_by_text("Draft")).to_be_visible()
    expect(voice).to_be_empty()
    page.reload()
    expect(draft.locator("strong")).to_have_text("So")
    write("")
    expect(draft).to_be_hidden()
    write("The whole")
    expect(draft).to_be_visible()
    write(None)
    expect(voice).to_contain_text("The whole answer.")
    expect(draft).to_be_hidden()


def test_a_draft_is_gone_when_the_turn_breaks_off(page, model, write):
    model.will(Raw(403, {"error": {"message": "no"}}))
    write("Half a sen")
    expect(page.locator("#talk")).to_contain_text("Half a sen")
    write(None)
    expect(page.locator(".trouble")).to_be_visible()
    expect(page.locator("#talk")).not_to_contain_text("Half a sen")


def test_a_draft_leaves_the_typing_and_the_scrolling_alone(page, model, write):
    talk, box = page.locator("#talk"), page.get_by_label("Your request")
    model.will("Done.")
    write(LONG)
    expect(page.get_by_text("Paragraph 59")).to_be_in_viewport()
    box.fill("Next qustion")
    box.evaluate("box => box.setSelectionRange(7, 7)")
    talk.evaluate("talk => talk.scrollTo(0, 100)")
    write(f"{LONG}\n\nThe end")
    expect(talk).to_contain_text("The end")
    page.keyboard.type("e")
    expect(box).to_have_value("Next question")
    assert talk.evaluate("talk => talk.scrollTop") == 100
    write(None)
    expect(talk).to_contain_text("Done.")
