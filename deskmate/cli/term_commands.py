"""The commands for a whole term: import, export, availability and the plan."""

from pathlib import Path

import click

from deskmate.cli.app import App, pass_app
from deskmate.cli.typed_paths import TypedPath, typed_path
from deskmate.settings import program
from deskmate.study.language.deadlines import DateOrder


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
            importing.import_file(desk, typed_path(source).absolute(), importing.table_options(columns, date_order))
            return 0
        addresses = [source] if source else feeds.saved_feeds(desk)
        if not addresses:
            raise click.UsageError("No feed is saved yet. Give a file, or a feed's address.")
        return 0 if feeds.import_feeds(desk, addresses) else 1


@click.command()
@click.argument("file", type=TypedPath(dir_okay=False))
@pass_app
def export(app: App, file: Path) -> None:
    """Write the tasks to a .json, .csv or .ics file."""
    from deskmate.actions.exporting import SUFFIXES, export_to

    if file.suffix.lower() not in SUFFIXES or not file.resolve().parent.is_dir():
        raise click.UsageError("Name a file that ends in .json, .csv or .ics, in a folder that exists.")
    export_to(app.desk(f"export {file}"), file.resolve(), str(file))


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
    save_availability(desk, text, typed_path(timetable) if timetable and not forget else None, forget_timetable=forget)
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
