"""The commands for learners: `lab` and `checkpoint`."""

from pathlib import Path

import click

from deskmate.cli.app import App, pass_app
from deskmate.cli.typed_paths import TypedPath
from deskmate.text import count


@click.command()
@click.argument("folder", metavar="DIR", type=TypedPath())
@click.option("--no-answer", is_flag=True, help="Leave the model answer out of the folder.")
@click.option("--server", metavar="ADDRESS", default="", help="The class's task server, for the folder's settings.")
@pass_app
def lab(app: App, folder: Path, no_answer: bool, server: str) -> None:
    """Make a practice folder for writing your own agent."""
    _make_folder(app, folder, no_answer, server)


def _make_folder(app: App, folder: Path, no_answer: bool, server: str) -> None:
    from deskmate.lab.folder import make_lab

    if app.dry_run:
        return app.output.note(f"Would make a practice folder in {folder}.")
    created, kept = make_lab(folder, answer=not no_answer, server=server)
    left = f" Kept {count(len(kept), 'file')} that you had." if kept else ""
    return app.output.answer(f"Created {count(len(created), 'file')} in {folder}.{left} Start with its README.md.")


@click.command()
@click.argument("name")
@pass_app
def checkpoint(app: App, name: str) -> None:
    """Write up the last turn as checkpoints/checkpoint_NAME.md."""
    from deskmate.agent.checkpoint import write_checkpoint

    write_checkpoint(app.desk(f"checkpoint {name}"), name)


COMMANDS = [lab, checkpoint]
