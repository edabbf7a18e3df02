"""Has the system's scheduler run `sync` every few minutes, for this user and with no admin rights."""

from contextlib import ExitStack, suppress

from deskmate.advice import Advice
from deskmate.errors import DeskmateError
from deskmate.reminders import programs
from deskmate.reminders.scheduler.base import MINUTES, Scheduler
from deskmate.reminders.scheduler.cron import Cron
from deskmate.reminders.scheduler.job import ScheduledJob
from deskmate.reminders.scheduler.launchd import Launchd
from deskmate.reminders.scheduler.systemd import Systemd
from deskmate.reminders.scheduler.task_scheduler import TaskScheduler
from deskmate.settings import Settings
from deskmate.storage import python_module

__all__ = ["MINUTES", "Job", "Scheduler", "choose", "holding", "install", "of", "remove"]

_BY_SYSTEM: dict[str, list[type[Scheduler]]] = {"win32": [TaskScheduler], "darwin": [Launchd]}
_BY_NAME = {kind.name: kind for kind in (TaskScheduler, Launchd, Systemd, Cron)}


def choose(settings: Settings) -> Scheduler:
    """Return the scheduler to use. One that has the job already keeps it, so that there are never two."""
    job = ScheduledJob.load(settings.home)
    for scheduler in [*([of(job)] if job else []), *_of_this_system(settings)]:
        if scheduler.is_available():
            return scheduler
    wanted = " or ".join(scheduler.needs for scheduler in _of_this_system(settings))
    raise DeskmateError(
        f"Nothing was installed: reminders need {wanted}, and this system offers none. Install one.",
        Advice("command", "Or set DESKMATE_DESKTOP_NOTICES=on, and have something else run", "sync --scheduled"),
    )


def of(job: ScheduledJob) -> Scheduler:
    """Return the scheduler that was given a job."""
    return _BY_NAME[job.scheduler](job.home)


def install(scheduler: Scheduler, job: ScheduledJob) -> None:
    """Register the job. If that fails, an earlier job is as it was, and of a first one nothing is left."""
    earlier = ScheduledJob.load(job.home)
    with ExitStack() as on_failure:
        on_failure.callback(_go_back, scheduler, job, earlier)
        job.save()
        scheduler.install(_command(job))
        if not scheduler.is_registered():
            raise DeskmateError(f"{scheduler.name} took the job, but does not list it.")
        on_failure.pop_all()
    if earlier and earlier.scheduler != job.scheduler:
        with suppress(DeskmateError):
            of(earlier).remove()


def remove(settings: Settings) -> list[str]:
    """Remove this home's job from each scheduler that has it, and return what was removed."""
    removed = []
    for scheduler in holding(settings):
        scheduler.remove()
        removed.append(scheduler.describe())
    ScheduledJob.forget(settings.home)
    return removed


def holding(settings: Settings) -> list[Scheduler]:
    """Return the schedulers that hold any part of this home's job, even if the home has lost its record of it."""
    return [scheduler for scheduler in _of_this_system(settings) if scheduler.holds_anything()]


def _of_this_system(settings: Settings) -> list[Scheduler]:
    return [kind(settings.home) for kind in _BY_SYSTEM.get(programs.system(), [Systemd, Cron])]


def _command(job: ScheduledJob) -> list[str]:
    _, *arguments = python_module("deskmate.cli.scheduled")
    command = [job.python, *arguments, str(job.home)]
    if any(word.splitlines() != [word] for word in command):
        raise DeskmateError("A scheduler cannot take a path with a line break in it. Rename the folder.")
    return command


def _go_back(scheduler: Scheduler, job: ScheduledJob, earlier: ScheduledJob | None) -> None:
    with suppress(DeskmateError, OSError):
        if earlier and earlier.scheduler == job.scheduler:
            earlier.save()
            scheduler.install(_command(earlier))
            return
        if earlier:
            earlier.save()
        else:
            ScheduledJob.forget(job.home)
        scheduler.remove()
