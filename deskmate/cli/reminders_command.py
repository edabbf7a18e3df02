"""`reminders`: turns them on and off."""

import click

COMMANDS: list[click.Command] = []
