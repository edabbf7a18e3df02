"""The commands for a day and a term: `today`, `info`, import, export, study times, the plan, and `search`."""

import re
from pathlib import Path

import click

from deskmate import lists
from deskmate.advice import Advice, program, with_commands
from deskmate.agent.list_reader import have_it_read, model_for_lists
from deskmate.agent.models import PROVIDERS, is_set_up
from deskmate.cli.app import App, TypedPath, command_label, pass_app, typed_path
from deskmate.cli.outputs import verdict_style
from deskmate.desk import Desk
from deskmate.errors import DeskmateError, InvalidInput, SettingsError
from deskmate.exports.writing import SUFFIXES, export_to, start_keeping_current, stop_keeping_current
from deskmate.files.search import find
from deskmate.imports import feeds, importing
from deskmate.imports.found import NotAList
from deskmate.imports.preview import Preview
from deskmate.language.deadlines import DateOrder
from deskmate.language.lengths import parse_hours
from deskmate.planning import extra_time, pins, timetables
from deskmate.planning.busy import change_busy, leave_out, list_busy, show_busy
from deskmate.planning.plan import days_until, due_soon, how_to_log, sections
from deskmate.planning.schedule import current_plan, plan_afresh, save_availability, saved_availability
from deskmate.sync import refresh_all, show_doubts
from deskmate.tasks.assumed import with_assumed_hours
from deskmate.tasks.lookup import describe, find_tasks
from deskmate.tasks.steps import Steps

LINES_SHOWN = 8

_ASKS_FOR_MORE = {"so", "please", "you", "what", "how", "add", "move", "postpone", "plan", "replan", "reschedule"}
"""Words that mark a request which only begins like a command: busy tomorrow so move my essay to Friday."""

_OPENS_A_SENTENCE = ("for", "my", "the", "through", "all", "in", "online")
_JOINS_A_SENTENCE = frozenset({"for", "and", "then"})


@click.command()
@pass_app
def today(app: App) -> None:
    """Show today's blocks and classes, what is due, and the exams."""
    desk = app.desk("today")
    plan = current_plan(desk, 1, is_shown=True)
    warnings = plan.warning_lines(None if app.json or app.verbose else 5)
    if app.json:
        exams = [exam.public() | {"days": days_until(plan, exam)} for exam in plan.exams]
        due = [task.public() for task in due_soon(plan)]
        return app.output.data(plan.public() | {"due": due, "exams": exams, "feed_warnings": warnings})
    app.output.say(f"{desk.now:%A} {desk.now.day} {desk.now:%B}", "bold")
    for heading, lines in sections(plan, 10**6 if app.verbose else LINES_SHOWN).items():
        app.output.say(f"\n{heading}", "bold red" if heading == "Overdue" else "bold")
        for line in lines:
            app.output.say(f"  {line}")
    hint = [Advice("hours left", task.id) for task in plan.unestimated[:1] if plan.wants_estimates]
    app.output.say(f"\n{with_commands(plan.verdict(), [*plan.advice, *hint])}", verdict_style(plan))
    for line in plan.what_is_short(3):
        app.output.say(line)
    for advice in how_to_log(plan):
        app.output.say(str(advice))
    for line in warnings:
        app.output.say(line, "yellow")
    return None


@click.command()
@click.argument("task", nargs=-1, required=True)
@pass_app
def info(app: App, task: tuple[str, ...]) -> None:
    """Show all of a task, with its steps, notes and link."""
    desk = app.desk("info")
    found = find_tasks(desk, [" ".join(task)])
    steps = Steps(with_assumed_hours(desk.client.all(), desk.now))
    if app.json:
        details = [
            each.public() | {"log": each.log, "steps": [step.public() for step in steps.of(each)]} for each in found
        ]
        return app.output.data(details[0] if len(details) == 1 else details)
    return app.output.answer("\n\n".join(describe(desk, each, steps) for each in found))


@click.command("import")
@click.argument("source", required=False)
@click.option("--column", "columns", multiple=True, metavar="FIELD=HEADING", help="Say which column holds a field.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read dates such as 2/6/2027.")
@click.option("--by-model", is_flag=True, help="Have the model read the file. You see its result first.")
@click.option("--afresh", is_flag=True, help="Forget what you chose for this list before.")
@click.option("--forget", metavar="HOST", help="Stop refreshing the feeds from this host.")
@pass_app
def import_(
    app: App,
    source: str | None,
    columns: tuple[str, ...],
    date_order: DateOrder | None,
    by_model: bool,
    afresh: bool,
    forget: str | None,
) -> int:
    """Import a calendar, table, checklist or syllabus, or a feed's address.

    With no SOURCE, it refreshes the saved feeds and timetables. Importing again adds nothing twice.
    """
    with app.desk(command_label()) as desk:
        if forget:
            feeds.forget_feeds(desk, forget)
            return 0
        if source and "://" not in source:
            file = importing.open_file(desk, typed_path(source).absolute())
            preview = Preview(desk, file, importing.table_options(columns, date_order), afresh=afresh)
            if not by_model:
                preview.ask_about_the_order(desk)
            by_model = by_model or (isinstance(preview.problem, NotAList) and _wants_the_model(app, desk, preview))
            if by_model:
                have_it_read(desk, model_for_lists(desk.settings, app.provider, app.model), preview)
            lists.ask_and_store(desk, preview, is_new_reading=by_model)
            return 0
        if by_model or (afresh and not source):
            raise click.UsageError("Name the file to read." if by_model else "Name the file or the feed's address.")
        if columns or date_order:
            raise click.UsageError(
                "A feed has no columns and no order of dates to choose. Name a file, or leave those out."
            )
        if source:
            try:
                lists.import_feed(desk, source, afresh=afresh)
                went_well = True
            except DeskmateError as error:
                desk.report_failure(error)
                went_well = False
        elif feeds.saved_feeds(desk) or timetables.saved_addresses(desk):
            went_well = not refresh_all(desk, as_import=True).problems
        else:
            raise click.UsageError("No feed is saved yet. Give a file, or a feed's address.")
        show_doubts(desk)
        return 0 if went_well else 1


def _wants_the_model(app: App, desk: Desk, preview: Preview) -> bool:
    """Offer the model for a file that is no list. If it is not to be, raise an error with the other ways."""
    assert preview.problem
    problem, by_hand = preview.problem.problem, lists.by_hand(preview)
    try:
        provider = model_for_lists(desk.settings, app.provider, app.model)
    except SettingsError as error:
        raise InvalidInput(f"{problem} {error.problem}", *error.advice, *by_hand) from None
    why = f"{problem}\nIts text would go to {provider.model}. You see the result before anything is stored."
    if not (desk.policy.yes or desk.output.approve(f"Have the model read {preview.name}?", why)):
        raise InvalidInput(f"{problem} Nothing was imported.", *by_hand, Advice("have it read"))
    return True


@click.command()
@click.argument("file", type=TypedPath(dir_okay=False), required=False)
@click.option("--deadlines-only", is_flag=True, help="Leave the study blocks out of a calendar.")
@click.option("--keep-current", is_flag=True, help="Have each sync rewrite this calendar.")
@click.option("--stop", is_flag=True, help="Stop keeping a calendar current.")
@pass_app
def export(app: App, file: Path | None, deadlines_only: bool, keep_current: bool, stop: bool) -> None:
    """Write the tasks to a .json, .csv or .ics file."""
    if stop:
        if deadlines_only or keep_current:
            raise click.UsageError("Give --stop by itself.")
        return stop_keeping_current(app.desk(command_label()))
    if not file or file.suffix.lower() not in SUFFIXES or not file.resolve().parent.is_dir():
        raise click.UsageError("Name a file that ends in .json, .csv or .ics, in a folder that exists.")
    if keep_current and file.suffix.lower() != ".ics":
        raise click.UsageError("Only a calendar can be kept current. Name a file that ends in .ics.")
    desk = app.desk(command_label())
    export_to(desk, file.resolve(), str(file), deadlines_only=deadlines_only)
    if keep_current:
        start_keeping_current(desk, file.resolve(), deadlines_only)
    return None


@click.command()
@click.argument("times", nargs=-1)
@click.option("--timetable", multiple=True, metavar="SOURCE", help='Add a calendar, by file or address. Or "none".')
@click.option("--max-hours", metavar="N", help='The most study in one day, or "none".')
@click.option("--days-early", type=int, metavar="N", help="Finish this many days before a deadline, or 0.")
@click.option("--also", multiple=True, metavar="WHEN", help='Add time once, such as "tomorrow 7 to 9pm".')
@pass_app
def availability(
    app: App,
    times: tuple[str, ...],
    timetable: tuple[str, ...],
    max_hours: str | None,
    days_early: int | None,
    also: tuple[str, ...],
) -> None:
    """Show or set when you can study.

    For example: availability "weekdays 4 to 9 pm, Saturday morning" --timetable classes.ics --max-hours 4
    """
    if also:
        if timetable or max_hours or days_early is not None:
            raise click.UsageError("Give --also by itself.")
        # Without quotes, the rest of its words stand where the study times would.
        extra_time.add_in_words(app.desk(command_label()), [*also[:-1], " ".join([also[-1], *times])])
        return None
    calendars = [word for word in times if "://" in word or word.lower().endswith(".ics")]
    text = " ".join(word for word in times if word not in calendars)
    calendars += filter(None, timetable)
    sources = [each if "://" in each else typed_path(each) for each in calendars if each.lower() != "none"]
    desk = app.desk(command_label())
    if not (text or calendars or max_hours) and days_early is None:
        return app.output.answer(str(saved_availability(desk)))
    hours = None
    if max_hours:
        hours = 0 if max_hours.lower() == "none" else parse_hours(max_hours)
    forget = len(sources) < len(calendars)
    save_availability(desk, text, sources, forget_timetables=forget, max_hours=hours, days_early=days_early)
    return None


@click.command()
@click.argument("text", nargs=-1)
@click.option("--remove", multiple=True, metavar="ID", help="Remove busy times or calendars.")
@click.option("--skip", multiple=True, metavar="ID", help='Leave days out of one: --skip 2 "15 to 19 Feb".')
@pass_app
def busy(app: App, text: tuple[str, ...], remove: tuple[str, ...], skip: tuple[str, ...]) -> None:
    """Add, list or remove time when you cannot study.

    For example: busy "shift Saturday 9 to 3", busy "away 22 to 24 Jan", busy "work every Tuesday 5 to 9"
    """
    words = " ".join(text)
    if "://" in words or words.lower().endswith(".ics"):
        # Not a usage error, which would hand the words, and so a secret address, to the model.
        raise DeskmateError(f"To add a calendar, run `{program()} availability --timetable SOURCE`.")
    are_quoted = all(len(each.split()) > 1 for each in text)  # Then each is an entry of its own.
    if len(text) > 2 and not are_quoted and _ASKS_FOR_MORE & set(words.lower().split()):
        raise InvalidInput("That reads as a request. If it is all busy time, put it in quotes.")
    desk = app.desk(command_label())
    if remove and all(re.fullmatch(r"[#\d, ]+|and", each) for each in text):  # As in `--remove 4 5`.
        text, remove = (), (*remove, *re.findall(r"\d+", words))
    if skip and remove:
        raise click.UsageError("Give --skip or --remove, one at a time.")
    if skip:
        leave_out(desk, skip, words)
    elif text or remove:
        change_busy(desk, text if are_quoted or not text else [words], remove)
    elif app.json:
        app.output.data(list_busy(desk))
    else:
        app.output.answer(show_busy(desk))


@click.command()
@click.argument("task", required=False)
@click.argument("when", nargs=-1)
@click.option("--from", "instead_of", default="", metavar="WHEN", help="Move the task's block at that time.")
@click.option("--remove", multiple=True, metavar="ID", help="Let a pinned block be planned like any other.")
@pass_app
def pin(app: App, task: str | None, when: tuple[str, ...], instead_of: str, remove: tuple[str, ...]) -> None:
    """Place a block yourself, or list the pins.

    For example: pin essay "Saturday 10 to 12", pin chem "tomorrow morning" --from tonight
    """
    desk = app.desk(command_label())
    if remove:
        pins.unpin(desk, [*remove, *filter(None, [task, *when])])
    elif task and when:
        pins.pin_in_words(desk, task, " ".join(when), instead_of)
    elif task or instead_of:
        raise click.UsageError('Give a task and a time, as in: pin essay "Saturday 10 to 12"')
    elif app.json:
        app.output.data(pins.list_pins(desk))
    else:
        app.output.answer(pins.show_pins(desk))


@click.command()
@click.option("--days", default=7, show_default=True, help="How many days to show.")
@click.option("--afresh", is_flag=True, help="Spread the work out anew. Pinned blocks stay.")
@pass_app
def plan(app: App, days: int, afresh: bool) -> None:
    """Draw the week, and say whether every deadline can be met."""
    desk = app.desk(command_label())
    week = plan_afresh(desk, days) if afresh else current_plan(desk, days, is_shown=True)
    if app.json:
        return app.output.data(week.public() | {"feed_warnings": week.warning_lines(None)})
    from deskmate.cli.timetable import print_plan

    print_plan(week, everything=app.verbose)
    if sum(not task.hours for task in week.unestimated) > 1:
        app.output.note(f'To estimate many at once: {program()} edit "every quiz" --hours 1')
    return None


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--path", default="", help="Only this folder or file.")
@pass_app
def search(app: App, words: tuple[str, ...], path: str) -> None:
    """Search the course folder: search "What is the late policy?"

    A phrase in double quotes must occur, and a pattern such as *.tex picks files by name.
    """
    typed = [word.lower() for word in words]
    is_a_sentence = len(typed) > 1 and (typed[0] in _OPENS_A_SENTENCE or not _JOINS_A_SENTENCE.isdisjoint(typed))
    if is_a_sentence and not path and not app.json and any(is_set_up(name, app.settings) for name in PROVIDERS):
        raise InvalidInput("That reads as a request. To search for those words, put them in quotes.")
    findings = find(app.desk("search"), " ".join(words), path)
    if app.json:
        hits = [hit._asdict() for hit in findings.hits]
        return app.output.data({"names": findings.names, "hits": hits, "remarks": findings.remarks})
    headings = {f"{hit.file}, {hit.where}:" for hit in findings.hits}
    for line in str(findings).split("\n"):
        app.output.say(line, "bold cyan" if line in headings else "")
    return None
