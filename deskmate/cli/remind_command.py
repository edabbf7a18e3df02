"""`remind`: says when to be reminded."""

import click

COMMANDS: list[click.Command] = []
