"""Turns reminders on and off, and finds out whether they really run."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from deskmate.advice import Advice, advice_from_json
from deskmate.desk import Desk
from deskmate.desk.database import Database
from deskmate.desk.events import Note
from deskmate.errors import DeskmateError, SettingsError
from deskmate.reminders import channels, delivery, desktop, scheduler
from deskmate.reminders.channels import PUBLIC_SERVER, new_topic, privacy_notice, server_address, server_of
from deskmate.reminders.ntfy import Topic
from deskmate.reminders.scheduler.job import ScheduledJob, log_file, source
from deskmate.settings import Settings
from deskmate.storage import remove_private, write_private

LATE = timedelta(minutes=3 * scheduler.MINUTES)

_MUST_AGREE = ("API_BASE_URL", "API_USERNAME", "API_PASSWORD", "NTFY_URL", "NTFY_TOKEN", "DESKMATE_DESKTOP_NOTICES")

DESKTOP = "DESKMATE_DESKTOP_NOTICES"
TOPIC = "NTFY_URL"
TOKEN = "NTFY_TOKEN"


@dataclass
class State:
    """How things stand. It holds no secret."""

    desktop: bool
    phone: str
    """The server's address, or "" if the phone is off."""
    job: str = ""
    last_run: datetime | None = None
    problems: list[Note] = field(default_factory=list)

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


def how_reminders_stand(settings: Settings, now: datetime) -> State:
    """Look at the settings and ask the scheduler. Nothing goes over the network."""
    job = ScheduledJob.load(settings.home)
    topic = channels.phone(settings)
    found = State(channels.desktop(settings), topic and server_of(topic))
    mend = (Advice("reminders", "on"),)
    if job:
        ran = last_run(settings, scheduled=True)
        found.job, found.last_run = scheduler.of(job).describe(), ran and ran.astimezone(now.tzinfo)
        if problem := _broken(job):
            found.problems.append(Note(problem, advice=mend))
        elif differing := _differing(job, settings):
            check = Advice("check setting", " and ".join(differing))
            found.problems.append(Note("The job sees other settings than are in use here.", advice=(check, *mend)))
        elif (late := _late(job, ran, now)) or not ran:
            found.problems += ([Note(late)] if late else []) + scheduler.of(job).warnings()
    elif found.is_on:
        found.problems.append(
            Note("No job is installed, so reminders are updated only while you use Deskmate.", advice=mend)
        )
    try:
        if found.phone:
            Topic(settings)
        if found.desktop:
            desktop.notifier()
    except DeskmateError as error:
        found.problems.append(Note(error.problem, advice=error.advice))
    failure = delivery_failure(settings) if found.is_on else None
    if failure and not any(problem.text in failure.text for problem in found.problems):
        found.problems.append(Note(f"At the last try: {failure.text}", advice=(*failure.advice, Advice("catch up"))))
    return found


def check_phone(settings: Settings) -> None:
    """Ask the phone's server whether the topic may be used. That spends none of the day's messages."""
    Topic(settings).messages()


def _broken(job: ScheduledJob) -> str:
    if not scheduler.of(job).is_registered():
        return f"{job.scheduler} no longer has the job, or it is disabled."
    for path in (job.python, job.code):
        if not Path(path).exists():
            return f"The job needs {path}, which is gone."
    return ""


def _differing(job: ScheduledJob, settings: Settings) -> list[str]:
    theirs = job.settings()
    return [name for name in _MUST_AGREE if theirs.get(name) != settings.get(name)]


def _late(job: ScheduledJob, ran: datetime | None, now: datetime) -> str:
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


def last_run(settings: Settings, scheduled: bool) -> datetime | None:
    """Return when the scheduler last ran `sync`, even with nothing to do, or else when any sync last did all of it."""
    at = _sync_record(settings, "scheduled" if scheduled else "last").get("at")
    return datetime.fromisoformat(at) if at else None


def delivery_failure(settings: Settings) -> Note | None:
    """Return why the last try could not bring the reminders up to date, or None if it did."""
    record = _sync_record(settings, "delivery")
    return Note(record["failure"], advice=advice_from_json(record.get("advice", []))) if record.get("failure") else None


def _sync_record(settings: Settings, name: str) -> dict[str, Any]:
    return Database(settings.home).get("sync", name) or {}


def turn_on(desk: Desk, *, phone: bool = False, server: str = "", token: str = "") -> None:
    """Install the job, and turn on the desktop and, if asked, the phone. If any of that fails, nothing is changed."""
    new = _phone_settings(desk, server, token) if phone or server or token else {}
    new |= _desktop_settings(desk, has_phone=bool(TOPIC in new or channels.phone(desk.settings)))
    settings = replace(desk.settings, values=desk.settings.values | new)
    chosen = scheduler.choose(settings)
    job_line = f"{chosen.describe()}, to sync every {scheduler.MINUTES} minutes"
    places = _places(settings)
    if topic := channels.phone(settings):
        Topic(settings)  # An address that cannot be used is refused before anything is installed.
        desk.output.note(privacy_notice(server_of(topic)))
    if desk.policy.dry_run:
        desk.report("planned", [f"Would install {job_line}", *(f"Would turn on {place}" for place in places)])
        return
    if phone or server or token:
        _try_the_server(settings)
    with desk.lock():
        _install(settings, new, chosen, desk)
    desk.settings = settings
    desk.report("done", [f"Installed {job_line}", *(f"Turned on {place}" for place in places)])
    desk.remark(chosen.warnings())


def schedule_now(desk: Desk) -> None:
    """Hand the coming reminders over at once, since the laptop may be shut before the first scheduled run."""
    try:
        if not desk.policy.dry_run:
            delivery.update(desk)
    except DeskmateError as error:
        problem = f"Reminders are on, but none is scheduled yet. {error.problem} Each sync tries again."
        raise DeskmateError(problem, *error.advice) from None


def turn_off(desk: Desk) -> bool:
    """Withdraw what waits, and remove all that `turn_on` installed. Return whether all of that was done."""
    job = ScheduledJob.load(desk.settings.home)
    own = desk.settings
    if job and not channels.phone(own):  # Only the job may know of the phone, if it was named in another shell.
        desk.settings = replace(own, values=job.settings().values | own.values)
    holding, places = scheduler.holding(own), _places(desk.settings)
    if not (job or holding or places):
        desk.output.note("Reminders are off already.")
        return True
    if desk.policy.dry_run:
        desk.report("planned", [f"Would remove {each.describe()}" for each in holding])
        desk.report("planned", [f"Would turn off {place}" for place in places])
        return True
    with desk.lock():
        # The job and the settings go first, or a sync could schedule again what has just been withdrawn.
        desk.report("done", [f"Removed {removed}" for removed in scheduler.remove(own)])
        after = _forget(desk, own, DESKTOP, TOPIC)
        is_withdrawn = _withdraw(desk)
    desk.settings, desk.receipts_followed = after, len(desk.receipts)
    return is_withdrawn and not channels.are_on(after)


def turn_phone_off(desk: Desk) -> bool:
    """Do the same for the phone alone, unless it is all that is on."""
    if not channels.desktop(desk.settings):
        return turn_off(desk)
    with desk.lock():
        after = _forget(desk, desk.settings, TOPIC)
        is_withdrawn = _withdraw(desk)
    desk.settings = after
    return is_withdrawn and not channels.phone(after)


def _phone_settings(desk: Desk, server: str, token: str) -> dict[str, str]:
    settings = desk.settings
    server = server_address(server) if server else ""
    new = {TOKEN: token} if token else {}
    if not re.fullmatch(r"[\w.-]*", token, re.ASCII):
        raise SettingsError("That is not an ntfy token, which is tk_ and then letters and digits. Copy it again.")
    if token and (place := _set_elsewhere(settings, TOKEN)):
        raise SettingsError("Another token is set, and would win over this one.", Advice("unset", TOKEN, place))
    if topic := channels.phone(settings):
        if server and server != server_of(topic):
            raise SettingsError(
                f"The phone is set up already, through {server_of(topic)}, so nothing was changed. "
                "To use another server, turn reminders off first.",
                Advice("reminders", "off"),
            )
        return new
    if (token or settings.get(TOKEN)) and not server:
        raise SettingsError(f"With an access token, name the server that it is for, such as {PUBLIC_SERVER}.")
    return new | {TOPIC: new_topic(server or PUBLIC_SERVER)}


def _try_the_server(settings: Settings) -> None:
    try:
        check_phone(settings)
    except DeskmateError as error:
        server = server_of(channels.phone(settings))
        raise DeskmateError(
            f"Nothing was changed, since {server} cannot be used. {error.problem}", *error.advice
        ) from None


def _desktop_settings(desk: Desk, *, has_phone: bool) -> dict[str, str]:
    try:
        desktop.notifier()
        if not channels.desktop(desk.settings) and (place := _set_elsewhere(desk.settings, DESKTOP)):
            raise DeskmateError("Notices on the desktop are turned off elsewhere.", Advice("unset", DESKTOP, place))
    except DeskmateError as error:
        if not has_phone:
            problem = (
                f"Nothing was installed, since no reminder could reach you. {error.problem} A phone alone will do."
            )
            raise DeskmateError(problem, *error.advice, Advice("phone")) from None
        desk.output.note(error.problem, *error.advice)
        return {}
    return {} if channels.desktop(desk.settings) else {DESKTOP: "on"}


def _install(settings: Settings, new: dict[str, str], chosen: scheduler.Scheduler, desk: Desk) -> None:
    file = settings.home / ".env"
    had_a_job = ScheduledJob.load(settings.home) is not None
    with ExitStack() as on_failure:
        if file.exists():
            on_failure.callback(write_private, file, file.read_bytes())
        else:
            on_failure.callback(remove_private, file)
        try:
            for name, value in new.items():
                settings.save(name, value)
            scheduler.install(chosen, ScheduledJob.like(settings, chosen.name, desk.now))
        except DeskmateError as error:
            problem = f"Nothing was {'changed' if had_a_job else 'installed'}. {error.problem}"
            raise DeskmateError(problem, *error.advice) from None
        on_failure.pop_all()


def _withdraw(desk: Desk) -> bool:
    try:
        delivery.withdraw_all(desk)
    except DeskmateError as error:
        after = " They may still arrive, for up to three days, unless you unsubscribe in the ntfy app."
        desk.report_failure(error, "The reminders that wait on the server were not withdrawn. ", after)
        return False
    return True


def _forget(desk: Desk, own: Settings, *names: str) -> Settings:
    """Take the settings out of the home's file, and return the rest. Name each place that still turns a channel on."""
    before = _places(desk.settings)
    for name in names:
        own.forget(name)
    after = own.read_again()
    if not channels.phone(after):
        own.forget(TOKEN)
    desk.report("done", [f"Turned off {place}" for place in before if place not in _places(after)])
    for name, channel, is_on in ((DESKTOP, "desktop", channels.desktop), (TOPIC, "phone", channels.phone)):
        if name in names and is_on(after):
            advice = [Advice("unset", name, _set_elsewhere(after, name))]
            desk.report("failed", [f"Reminders on the {channel} are still turned on elsewhere"], advice=advice)
    return after


def _set_elsewhere(settings: Settings, name: str) -> str:
    """Name the place that gives a setting, unless that is the file in Deskmate's home, or there is none."""
    file = source(settings, name)
    if not settings.get(name) or file == settings.home / ".env":
        return ""
    return str(file or "your shell's environment")


def _places(settings: Settings) -> list[str]:
    places = ["notices on the desktop"] if channels.desktop(settings) else []
    if topic := channels.phone(settings):
        places.append(f"reminders on the phone, through {server_of(topic)}")
    return places
