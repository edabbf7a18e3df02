"""Whether reminders are on, and whether they really run."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from deskmate.errors import DeskmateError
from deskmate.reminders import channels, desktop
from deskmate.reminders.ntfy import Topic
from deskmate.settings import Settings
from deskmate.sync import pairing, scheduler
from deskmate.sync.run import delivery_failure, last_run
from deskmate.sync.scheduler.job import Job, log_file

LATE = timedelta(minutes=3 * scheduler.MINUTES)

_MUST_AGREE = ("API_BASE_URL", "API_USERNAME", "API_PASSWORD", "NTFY_URL", "NTFY_TOKEN", "DESKMATE_DESKTOP_NOTICES")


@dataclass
class State:
    """How things stand. It holds no secret."""

    desktop: bool
    phone: str
    """The server's address, or "" if the phone is off."""
    job: str = ""
    last_run: datetime | None = None
    problems: list[str] = field(default_factory=list)

    @property
    def is_on(self) -> bool:
        """Whether a reminder would go anywhere."""
        return self.desktop or bool(self.phone)

    def schedule(self) -> str:
        """Say what runs `sync`, and when it last did."""
        if not self.job:
            return "nothing is installed"
        ran = f"last ran on {self.last_run:%a %d %b at %H:%M}" if self.last_run else "has not run yet"
        return f"{self.job}; {ran}"


def state(settings: Settings, now: datetime) -> State:
    """Look at the settings and ask the scheduler. Nothing goes over the network."""
    job = Job.load(settings.home)
    topic = channels.phone(settings)
    found = State(channels.desktop(settings), topic and pairing.server_of(topic))
    mend = f"Run `{settings.program} reminders on`."
    if job:
        ran = last_run(settings, scheduled=True)
        found.job, found.last_run = scheduler.of(job).describe(), ran and ran.astimezone(now.tzinfo)
        if problem := _broken(job, settings):
            found.problems.append(f"{problem} {mend}")
        elif (late := _late(job, ran, now)) or not ran:
            found.problems += filter(None, (late, scheduler.of(job).warning()))
    elif found.is_on:
        found.problems.append(f"No job is installed, so reminders are updated only while you use Deskmate. {mend}")
    try:
        if found.phone:
            Topic(settings)
        if found.desktop:
            desktop.notifier()
    except DeskmateError as error:
        found.problems.append(str(error))
    if found.is_on and not found.problems and (failure := delivery_failure(settings)):
        found.problems.append(f"In the last sync: {failure}")
    return found


def check_phone(settings: Settings) -> None:
    """Ask the phone's server whether the topic may be used. That spends none of the day's messages."""
    Topic(settings).messages()


def _broken(job: Job, settings: Settings) -> str:
    if not scheduler.of(job).is_registered():
        return f"{job.scheduler} no longer has the job, or it is disabled."
    for path in (job.python, job.code):
        if not Path(path).exists():
            return f"The job needs {path}, which is gone."
    theirs = job.settings()
    if differing := [name for name in _MUST_AGREE if theirs.get(name) != settings.get(name)]:
        return f"The job sees another {' and '.join(differing)} than this command does."
    return ""


def _late(job: Job, ran: datetime | None, now: datetime) -> str:
    installed = datetime.fromisoformat(job.since)
    latest = max(ran or installed, installed)
    if now.timestamp() - latest.timestamp() <= LATE.total_seconds():
        return ""
    log = log_file(job.home)
    clue = f"see what its last start printed, in {log}" if log.exists() else f"look at {job.scheduler}'s own log"
    return (
        f"The job has not run since {latest.astimezone(now.tzinfo):%a %d %b at %H:%M}. "
        f"If this computer has just woken, wait {scheduler.MINUTES} minutes. Otherwise {clue}."
    )
