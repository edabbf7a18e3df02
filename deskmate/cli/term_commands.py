"""The commands for a whole term: import, export, availability and the plan."""

from pathlib import Path

import click

from deskmate.cli.app import App, pass_app
from deskmate.desk.file_changes import FileWrite
from deskmate.errors import DeskmateError
from deskmate.settings import program
from deskmate.study.language.deadlines import DateOrder
from deskmate.text import count


@click.command("import")
@click.argument("source", required=False)
@click.option("--column", "columns", multiple=True, metavar="FIELD=HEADING", help="Say which column holds a field.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read dates such as 2/6/2027.")
@click.option("--forget", metavar="HOST", help="Stop refreshing the feeds from this host.")
@pass_app
def import_(
    app: App, source: str | None, columns: tuple[str, ...], date_order: DateOrder | None, forget: str | None
) -> int:
    """Import a calendar, table or checklist, or a feed's address.

    With no SOURCE, it refreshes the feeds that were imported before. Importing again adds nothing twice.
    """
    from deskmate.actions import feeds, importing

    is_file = source and "://" not in source
    with app.desk(f"import {source if is_file else '(feeds)'}") as desk:
        if forget:
            feeds.forget_feeds(desk, forget)
            return 0
        if source and is_file:
            importing.import_file(
                desk, Path(source).expanduser().absolute(), importing.table_options(columns, date_order)
            )
            return 0
        addresses = [source] if source else feeds.saved_feeds(desk)
        if not addresses:
            raise click.UsageError("No feed is saved yet. Give a file, or a feed's address.")
        status = 0
        for address in addresses:
            try:
                feeds.import_feed(desk, address)
            except DeskmateError as error:  # One feed that is down does not hold up the others.
                desk.report("failed", [str(error)])
                status = 1
        return status


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@pass_app
def export(app: App, file: Path) -> None:
    """Write the tasks to a .json, .csv or .ics file."""
    from deskmate.actions.schedule import current_plan
    from deskmate.study.formats.backup import write_backup
    from deskmate.study.formats.export import write_calendar, write_csv
    from deskmate.study.planning.planner import TERM_DAYS

    suffix, path = file.suffix.lower(), file.resolve()
    if suffix not in (".json", ".csv", ".ics") or not path.parent.is_dir():
        raise click.UsageError("Name a file that ends in .json, .csv or .ics, in a folder that exists.")
    desk = app.desk(f"export {file}")
    tasks = sorted(desk.client.all(), key=lambda task: task.id)
    what = count(len(tasks), "task")
    if suffix == ".ics":
        blocks = current_plan(desk, TERM_DAYS).blocks
        data = write_calendar(tasks, blocks, f"{desk.client.connection.place} {app.settings.home}", desk.now)
        deadlines = sum(bool(task.due) and not task.done for task in tasks)
        what = f"{count(deadlines, 'deadline')}, {count(len(blocks), 'study block')}"
    else:
        data = write_backup(tasks) if suffix == ".json" else write_csv(tasks)
    old = path.read_bytes() if path.is_file() else None
    question = "" if old is None else f"Replace {file}?"
    desk.apply(FileWrite(path, str(file), old, data, ("write", "Wrote"), remark=f" ({what})", question=question))


@click.command()
@click.argument("times", nargs=-1)
@click.option("--timetable", metavar="FILE.ics", default="", help='A calendar of your classes, or "none".')
@pass_app
def availability(app: App, times: tuple[str, ...], timetable: str) -> None:
    """Show or set when you can study.

    For example: availability "weekdays 4 to 9 pm, Saturday morning" --timetable classes.ics
    """
    from deskmate.actions.schedule import save_availability, saved_availability

    text = " ".join(times)
    if not timetable and text.lower().endswith(".ics"):
        text, timetable = "", text
    desk = app.desk(f"availability {text} {timetable}")
    if not text and not timetable:
        return app.output.answer(f"Study times: {saved_availability(desk)}")
    forget = timetable.lower() == "none"
    save_availability(desk, text, Path(timetable) if timetable and not forget else None, forget_timetable=forget)
    return None


@click.command()
@click.option("--days", default=7, show_default=True, help="How many days to show.")
@pass_app
def plan(app: App, days: int) -> None:
    """Draw the week, and say whether every deadline can be met."""
    from deskmate.actions.schedule import current_plan

    week = current_plan(app.desk("plan"), days)
    if app.json:
        return app.output.data(week.public())
    from deskmate.cli.timetable import print_plan

    print_plan(week, everything=app.verbose)
    if week.unestimated:
        app.output.note(f'To estimate many at once: {program()} edit "every quiz" --hours 1')
    return None


COMMANDS = [plan, availability, import_, export]
