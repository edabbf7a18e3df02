"""Where the program starts: picks a command, a request or the chat, and turns failures into exit statuses."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout

import click

from deskmate.cli import (
    course_commands,
    doctor,
    garbage,
    hosting,
    lab_command,
    process,
    remind_command,
    reminders_command,
    search_command,
    sync_command,
    task_commands,
    term_commands,
    tool_commands,
    undo_commands,
    web_command,
    week_commands,
)
from deskmate.cli.app import App, pass_app, shared_options
from deskmate.cli.routing import NEVER_END, Program, request
from deskmate.cli.turns import ask, open_conversation, show
from deskmate.errors import DeskmateError
from deskmate.settings import program
from deskmate.toolkit import ToolLike
from deskmate.tools import BUILT_IN_TOOLS
from deskmate.version import __version__


@click.group(
    cls=Program,
    params=shared_options(hidden=False),
    invoke_without_command=True,
    subcommand_metavar='["REQUEST" | COMMAND ...]',
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="Deskmate %(version)s")
@pass_app
def deskmate(app: App) -> int:
    """Say what you want, and your study tasks and course files change.

    Give a request in quotes, such as "Add 3 hours of biology homework, due Friday", or a command.
    With neither, the chat opens. The options below may stand before or after either.
    """
    if command := click.get_current_context().invoked_subcommand:
        if app.owns_process and command not in NEVER_END:
            garbage.collect_less_often()
        return 0
    assistant = open_conversation(app)
    if assistant.conversation.is_broken_off:
        status = show(app, assistant.resume()).status
        if status or not sys.stdin.isatty():
            return status
    from deskmate.cli.chat import Chat

    return Chat(app, assistant, deskmate.commands).run()


for _command in (
    *week_commands.COMMANDS,
    web_command.web,
    *task_commands.COMMANDS,
    *term_commands.COMMANDS,
    *remind_command.COMMANDS,
    *reminders_command.COMMANDS,
    *sync_command.COMMANDS,
    *course_commands.COMMANDS,
    search_command.search,
    *undo_commands.COMMANDS,
    *tool_commands.COMMANDS,
    *lab_command.COMMANDS,
    *hosting.COMMANDS,
    doctor.doctor,
):
    deskmate.add_command(_command)
for _command in (*deskmate.commands.values(), request):
    _command.params += shared_options(hidden=True)


def main(tools: Sequence[ToolLike] = BUILT_IN_TOOLS, arguments: Sequence[str] | None = None) -> int:
    """Run the command line with these tools, and return the exit status.

    Without `arguments` it reads sys.argv, and takes the process for its own: exit when it returns.
    """
    process.never_fail_to_print()
    if arguments is None:
        garbage.skip_a_needless_last_collection()
    app = App(tools, owns_process=arguments is None)
    stdout = process.GuardedStream(sys.stdout)
    with redirect_stdout(stdout), redirect_stderr(process.GuardedStream(sys.stderr)):
        status = _run(app, arguments)
        stdout.flush()
        if stdout.failure and not stdout.reader_has_left:
            app.output.error(
                f"The output could not be written: {stdout.failure.strerror}. Send it somewhere else. "
                f"The command itself ran, and `{program()} history` lists any change that it made."
            )
            status = status or 1
    return status


def _run(app: App, arguments: Sequence[str] | None) -> int:
    try:
        status = deskmate.main(arguments, program(), standalone_mode=False, obj=app, windows_expand_args=False) or 0
        app.say_where_tasks_are()
    except click.ClickException as error:
        quotes = " If that was meant for the model, put it all in quotes." if "extra argument" in error.message else ""
        message = error.format_message()
        stop = "" if message.endswith((".", "?")) else "."
        app.output.error(f"{message}{stop}{quotes} See `{program()} --help`.")
        status = 2
    except (click.Abort, KeyboardInterrupt):
        app.output.error("Interrupted.")
        status = 130
    except DeskmateError as error:
        app.output.error(str(error))
        status = error.exit_status
    except OSError as error:
        reason = error.strerror or error
        app.output.error(f"{error.filename or 'A file'} cannot be used: {reason}. Run `{program()} doctor`.")
        status = 1
    finally:
        output = app.output
        app.until_exit.close()
    output.close(status, **app.details)
    return int(status)


def run_request(prompt: str, tools: Sequence[ToolLike] = BUILT_IN_TOOLS) -> str:
    """Run one request from Python, printing what the command line would, and return the answer.

    If anything was not done, the answer starts with "Error:", whatever the model says.
    """
    process.never_fail_to_print()
    app = App(tools)
    try:
        outcome = ask(app, open_conversation(app), prompt)
    except DeskmateError as error:
        return f"Error: {error}"
    if outcome.status == 130:
        raise KeyboardInterrupt
    if outcome.ok:
        return outcome.answer or outcome.as_text().strip()
    return f"Error: {outcome.error or outcome.as_text().strip()}"
