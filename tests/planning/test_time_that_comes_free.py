"""When work leaves the plan or gets more room, squeezed blocks are planned again. It is Friday 25 December."""

import pytest

TODAYS_PIECE = (1, "12-25T16:00", "16:30")


def coming(cli):
    blocks = cli.json("plan", "--days", 14)["blocks"]
    return [(each["task_id"], each["start"][5:16], each["end"][11:16]) for each in blocks]


@pytest.fixture
def calm(server, cli):
    cli("availability", "daily 4 to 9pm")
    cli("add", "Essay", "--hours", 6, "--due", "3 Jan"), cli("add", "Lab", "--hours", 3, "--due", "31 Dec")
    return coming(cli)


def squeeze(cli):
    cli("add", "Thesis", "--hours", 17, "--due", "28 Dec")
    return coming(cli)


def test_work_comes_forward_when_a_big_task_is_finished_and_undo_puts_the_blocks_back(calm, cli):
    squeezed = squeeze(cli)
    cli("done", "thesis")
    assert coming(cli) == calm
    cli("undo", "--yes")
    assert coming(cli) == squeezed


def test_a_task_that_is_cut_is_spread_out_as_in_a_fresh_plan(calm, cli):
    squeeze(cli), cli("edit", "thesis", "--hours", 5)
    cut = coming(cli)
    cli("plan", "--afresh")
    assert cut == coming(cli)


def test_work_leaves_its_last_day_when_the_overdue_task_before_it_is_ticked_off(server, cli):
    cli("availability", "daily 4 to 6pm"), cli("add", "Late", "--hours", 2), cli("edit", 1, "--due", "yesterday")
    cli("add", "Lab", "--hours", 1.5, "--due", "tomorrow")
    assert coming(cli)[1:] == [(2, "12-26T16:00", "17:30")]
    cli("done", "late")
    assert coming(cli) == [(2, "12-25T16:00", "17:30")]


def test_finishing_a_small_task_moves_no_block_that_is_at_ease(calm, cli):
    cli("done", "lab")
    assert coming(cli) == [block for block in calm if block[0] == 1]


def test_an_evening_that_was_emptied_by_moving_its_block_stays_empty(calm, cli):
    cli("pin", "lab", "sunday 9am", "--from", "today 16:00")
    cli("add", "Thesis", "--hours", 12, "--due", "2 Jan"), coming(cli), cli("done", "thesis")
    assert [block for block in coming(cli) if block[1].startswith("12-25")] == []


@pytest.fixture
def in_pieces(server, cli):
    """A shift leaves half an hour a day, so the lab is in four pieces."""
    cli("availability", "daily 4 to 6pm"), cli("busy", "work every day 4:30 to 6pm until 28 Dec")
    cli("add", "Lab", "--hours", 2, "--due", "28 Dec")
    pieces = [(1, f"12-{day}T16:00", "16:30") for day in (25, 26, 27, 28)]
    assert coming(cli) == pieces
    return pieces


@pytest.mark.parametrize(
    ("change", "blocks"),
    [
        (["busy", "--remove", 1], [(1, "12-25T16:00", "18:00")]),
        (["busy", "--skip", 1, "26 Dec"], [TODAYS_PIECE, (1, "12-26T16:00", "17:30")]),
        (["availability", "--also", "tomorrow 9 to 11am"], [TODAYS_PIECE, (1, "12-26T09:00", "10:30")]),
        (["edit", "lab", "--due", "31 Dec"], [TODAYS_PIECE, (1, "12-29T16:00", "17:30")]),
    ],
)
def test_pieces_are_joined_when_there_is_room_and_undo_puts_them_back(in_pieces, cli, change, blocks):
    cli(*change)
    assert coming(cli) == blocks
    cli("undo", "--yes")
    assert coming(cli) == in_pieces


@pytest.mark.parametrize("days", [7, 14])
def test_a_week_that_is_no_longer_busy_gets_its_work(server, cli, days):
    cli("availability", "daily 4 to 9pm"), cli("busy", "away 25 to 31 Dec")
    cli("add", "Essay", "--hours", 3, "--due", "10 Jan"), cli("plan", "--days", days), cli("busy", "--remove", 1)
    assert coming(cli) == [(1, "12-25T16:00", "17:30"), (1, "12-26T16:00", "17:30")]


@pytest.mark.parametrize(
    "change",
    [
        ["edit", "essay", "--due", "20 Jan"],
        ["availability", "--also", "tomorrow 9 to 11am"],
        ["availability", "--also", "5 Jan 9am to 4pm"],
    ],
)
def test_more_room_moves_no_block_that_is_at_ease(server, cli, change):
    cli("availability", "daily 4 to 9pm"), cli("add", "Essay", "--hours", 6, "--due", "3 Jan"), coming(cli)
    cli("add", "Lab", "--hours", 3, "--due", "2 Jan")
    before = coming(cli)
    cli(*change)
    assert coming(cli) == before


@pytest.mark.parametrize(
    "change",
    [
        ["busy", "--skip", 1, "26 Dec"],
        ["availability", "--also", "today 11am to 1pm"],
        ["edit", "lab", "--due", "3 Jan"],
    ],
)
def test_work_that_was_crammed_into_its_last_day_spreads_when_there_is_room(server, cli, change):
    cli("availability", "daily 4 to 9pm"), cli("busy", "work every day 4 to 9pm until 27 Dec")
    cli("add", "Lab", "--hours", 4, "--due", "28 Dec")
    assert {start[:5] for _, start, _ in coming(cli)} == {"12-28"}
    cli(*change)
    spread = coming(cli)
    cli("plan", "--afresh")
    assert spread == coming(cli)
