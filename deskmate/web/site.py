"""What all screens share while the page is being served."""

import secrets
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from deskmate.agent.assistant import Assistant
from deskmate.errors import DeskmateError
from deskmate.files.workspace import current_folder
from deskmate.imports import feed_health
from deskmate.language.course_codes import course_key
from deskmate.reminders import channels, switch
from deskmate.settings import Settings
from deskmate.toolkit import ToolLike
from deskmate.tools import BUILT_IN_TOOLS
from deskmate.web.chat import Chat
from deskmate.web.jobs import FormTurns
from deskmate.web.life import Life
from deskmate.web.waiting_lists import WaitingLists

COLOURS = 10
_STALE_SECONDS = 300
"""The clock moves the plan on, and another computer may have changed a hosted server's tasks."""


@dataclass
class Site:
    """The settings, the secrets that admit one browser, and the work under way."""

    load_settings: Callable[[], Settings]
    folders: Sequence[Path] = ()
    """With none, the course folder from Set-up or, until there is one, the current folder."""
    tools: Sequence[ToolLike] = tuple(BUILT_IN_TOOLS)
    provider: str = ""
    model: str = ""
    options: Sequence[str] = ()
    """The options of `web` that an icon must give it, to open the page as it is now."""
    life: Life = field(default_factory=Life)
    token: str = field(default_factory=secrets.token_urlsafe, repr=False)
    xsrf: str = field(default_factory=secrets.token_urlsafe, repr=False)
    jobs: FormTurns = field(default_factory=FormTurns)
    lists: WaitingLists = field(default_factory=WaitingLists, repr=False)
    shown_files: dict[str, Path] = field(default_factory=dict, repr=False)
    """The files that were opened, by their own secret addresses. Each address gives its one file and nothing else."""
    _colours: dict[str, int] = field(default_factory=dict)
    _chat: Chat | None = None
    _one_chat: threading.Lock = field(default_factory=threading.Lock)

    @property
    def base(self) -> str:
        """The secret path under which everything is served. A cookie would go to every other port of this host."""
        return f"/{self.token}"

    @property
    def chat(self) -> Chat:
        """The conversation, which all tabs share."""
        with self._one_chat:
            self._chat = self._chat or Chat(self.assistant(for_a_model=True), self.assistant)
            return self._chat

    @property
    def ask_waits(self) -> bool:
        """Whether the conversation is held up by a question."""
        return self._chat is not None and self._chat.question is not None

    @property
    def is_asking(self) -> bool:
        """Whether a request to the model has yet to end."""
        return bool(self._chat and self._chat.is_running)

    def is_working(self) -> bool:
        """Whether any turn has yet to end. It may be waiting for an approval."""
        return self.is_asking or self.jobs.any_running()

    def assistant(self, *, for_a_model: bool = False) -> Assistant:
        """Return a new assistant, with the settings as they are now."""
        tools = self.tools if for_a_model else ()
        settings = self.load_settings()
        folders = self.folders or (() if settings.get("DESKMATE_FOLDERS") else current_folder())
        return Assistant(settings, tools, folders, provider=self.provider, model=self.model, other_servers=for_a_model)

    def pulse(self) -> str:
        """Return a value that changes whenever the screens may have."""
        try:
            desk = self.assistant().desk("")
            turns = [(turn.id, sorted(turn.states), turn.summary, turn.reasons) for turn in desk.journal.turns()]
            state = turns, feed_health.fingerprint(desk), _reminders(desk.settings)
        except DeskmateError:  # The screen says what is wrong with the settings or the database.
            return "unreadable"
        return f"{zlib.crc32(ascii(state).encode())}-{int(time.time() // _STALE_SECONDS)}"

    def colour(self, course: str | None) -> str:
        """Return a course's class in the style sheet. Its name picks one, and the next if another course has that."""
        key = course_key(course)
        if not key:
            return "c-none"
        if key not in self._colours:
            wish, taken = zlib.crc32(ascii(key).encode()), set(self._colours.values())
            free = (colour for step in range(COLOURS) if (colour := (wish + step) % COLOURS) not in taken)
            self._colours[key] = next(free, wish % COLOURS)
        return f"c{self._colours[key]}"


def _reminders(settings: Settings) -> tuple[object, ...]:
    are_on = channels.desktop(settings), bool(channels.phone(settings))
    return are_on, switch.delivery_failure(settings), switch.last_run(settings, scheduled=True)
