"""`sync`."""

import click

from deskmate.cli.app import App, pass_app


@click.command()
@click.option("--scheduled", is_flag=True, help="Do only what is due. This is how the system's scheduler runs it.")
@pass_app
def sync(app: App, scheduled: bool) -> int:
    """Refresh the feeds, calendars and reminders."""
    from deskmate.sync import run

    desk = app.desk("sync")
    went_well = run.scheduled_sync(desk) if scheduled else run.sync(desk)
    return 0 if went_well else 1


COMMANDS = [sync]
