"""The conversation at a prompt."""

import sys
from collections.abc import Callable, Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory

from deskmate.agent.assistant import Assistant
from deskmate.agent.conversation import Conversation
from deskmate.agent.no_model import needs_a_model
from deskmate.agent.personas import MAX_VOICE, Persona, all_personas
from deskmate.cli.app import App
from deskmate.cli.process import output_is_lost
from deskmate.cli.tool_commands import show_tools
from deskmate.cli.turns import ask, offer_to_save_a_key
from deskmate.errors import DeskmateError
from deskmate.providers import PROVIDERS, choose_provider, is_set_up
from deskmate.providers.dialogue import Provider
from deskmate.settings import Settings, export_settings, load_settings
from deskmate.storage import private_folder
from deskmate.text import fold

_HELP = """\
Say what you want, such as "Add 3 hours of biology homework, due Friday". #file:PATH attaches a file.
  switch provider   another model, same conversation
  switch persona    another voice, new conversation
  /undo             take back the last turn
  /tools            list the tools
  /new              start a new conversation
  /help             show this
  quit, exit        leave (so does Ctrl-D; Ctrl-C only cancels a turn)"""


class _History(FileHistory):
    """What was typed, without any secrets in it."""

    def __init__(self, settings: Settings) -> None:
        path = private_folder(settings.home) / "prompt_history"
        path.touch(mode=0o600)
        super().__init__(path)
        self._redact = settings.redact

    def store_string(self, string: str) -> None:
        super().store_string(self._redact(string))


class Chat:
    """Reads lines until the user leaves. From a pipe, each line is a request."""

    def __init__(self, app: App, assistant: Assistant) -> None:
        self._app = app
        self._assistant = assistant
        self._commands: dict[str, Callable[[], object]] = {
            "switch provider": self._switch_provider,
            "switch persona": self._switch_persona,
            "/undo": self._undo,
            "/tools": lambda: show_tools(app, assistant.tools),
            "/new": lambda: self._start_over(assistant.conversation.persona),
            "/help": lambda: app.output.say(_HELP),
        }
        self._prompt: PromptSession[str] | None = None
        if sys.stdin.isatty() and sys.stdout.isatty():
            completer = WordCompleter([*self._commands, "quit", "exit"], sentence=True)
            self._prompt = PromptSession(history=_History(app.settings), completer=completer, reserve_space_for_menu=4)

    def run(self) -> int:
        """Chat. Return 0 at a terminal, and from a pipe the worst exit status of any turn."""
        self._app.output.verbose = True
        self._app.output.note(f"Deskmate, with {self._provider().model}. /help lists the commands.")
        worst = 0
        while not output_is_lost():
            try:
                line = (self._prompt.prompt("> ") if self._prompt else input()).strip()
                if fold(line).lstrip("/") in ("quit", "exit"):
                    break
                self._assistant.settings = export_settings(load_settings(self._app.env_file))
                worst = max(worst, self._handle(line))
            except EOFError:
                break
            except KeyboardInterrupt:
                if not self._prompt:
                    raise
            except DeskmateError as error:
                self._app.output.error(str(error))
                worst = max(worst, error.exit_status)
        return 0 if self._prompt else worst

    def _handle(self, line: str) -> int:
        if command := self._commands.get(fold(line)):
            command()
        elif line.startswith("/") and line[1:].isalpha():
            self._app.output.error(f"There is no command {line}. /help lists them.")
        elif line:
            status = ask(self._app, self._assistant, line).status
            self._app.say_where_tasks_are()
            return status
        return 0

    def _provider(self) -> Provider:
        assistant = self._assistant
        while not (provider := choose_provider(assistant.settings, assistant.provider, assistant.model)):
            if not offer_to_save_a_key(self._app, assistant):
                raise needs_a_model(assistant.settings)
        return provider

    def _ask(self, question: str) -> str:
        return (PromptSession[str]().prompt(question) if self._prompt else input(question)).strip()

    def _menu(self, choices: Sequence[str]) -> int | None:
        for number, choice in enumerate(choices, 1):
            self._app.output.say(f"  {number}. {choice}")
        while text := self._ask(f"Choose 1-{len(choices)}, or Enter to stay: "):
            if text in [str(number) for number in range(1, len(choices) + 1)]:
                return int(text) - 1
        return None

    def _switch_provider(self) -> None:
        settings, current = self._assistant.settings, self._provider().name
        states = {
            name: " (in use)" if name == current else "" if is_set_up(name, settings) else " (not set up)"
            for name in PROVIDERS
        }
        index = self._menu([name + state for name, state in states.items()])
        if (
            index is not None
            and PROVIDERS[index] != current
            and (provider := choose_provider(settings, PROVIDERS[index]))
        ):
            self._assistant.provider, self._assistant.model = provider.name, ""
            self._app.output.note(f"Now with {provider.model}, through {provider.name}. The conversation goes on.")

    def _switch_persona(self) -> None:
        personas = all_personas(self._app.settings)
        index = self._menu([*(persona.name for persona in personas), "Custom: type a system prompt"])
        if index is not None and index < len(personas):
            self._start_over(personas[index])
        elif index is not None and (voice := self._ask("System prompt: ")):
            self._start_over(Persona("Custom", voice[:MAX_VOICE]))

    def _start_over(self, persona: Persona) -> None:
        self._assistant.conversation = Conversation(persona)
        self._app.output.note(f"New conversation, with the persona {persona.name}.")

    def _undo(self) -> None:
        if error := self._assistant.undo().error:
            self._app.output.error(error)
