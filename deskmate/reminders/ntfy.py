"""One topic on an ntfy server, which several computers may share: list its messages, post one, withdraw one."""

import ipaddress
import json
import platform
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

import requests

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.errors import DeskmateError, SettingsError
from deskmate.network import LOOPBACK, http_session
from deskmate.reminders import channels
from deskmate.reminders.messages import OURS, Message, digest
from deskmate.settings import Settings

SIGNED = "deskmate_"
"""It differs from OURS, since a release that signs nothing withdraws all that starts with that."""

LEAST_DELAY = 15
"""Seconds. The server refuses less than 10."""
MOST_DELAY = 3 * 24 * 3600 - 300
KEPT_FOR = 12 * 3600
"""How long the server lists a message after it has arrived."""
MAX_REPLY_BYTES = 20_000_000

_DAILY_QUOTA = 42908
_TOO_FAST = "The ntfy server has had too many requests from your network. A later sync tries again."
_QUOTA_SPENT = (
    "The ntfy server has had too many requests today. Its limit is for each IP address, so everyone on a campus "
    "network shares it. Until that resets, your phone gets only what was scheduled before. "
    "Sync on another network, such as your phone's hotspot."
)
_CHECK_THE_ADDRESS = Advice("phone's address")
_PRIVATE_NAMES = (".local", ".lan", ".internal", ".home.arpa")
_SHARED_ADDRESSES = ipaddress.ip_network("100.64.0.0/10")  # Private networks such as Tailscale use these.


class Signature(NamedTuple):
    """The parts of an id on the server. An earlier release's has only the first."""

    message_id: str
    computer: str = ""
    task_list: str = ""

    @classmethod
    def of(cls, sequence_id: str) -> Self:
        """Take an id apart."""
        if not sequence_id.startswith(SIGNED):
            return cls(sequence_id)
        name, *marks = sequence_id.removeprefix(SIGNED).split("_", 2)
        return cls(OURS + name, *marks)

    def __str__(self) -> str:
        return f"{SIGNED}{self.message_id.removeprefix(OURS)}_{self.computer}_{self.task_list}"


@dataclass(frozen=True)
class Sender:
    """The marks of this computer and of its list of tasks. They are worked out, so no lost file changes them."""

    computer: str
    task_list: str

    @classmethod
    def at(cls, desk: Desk) -> Self:
        """Return the marks of a desk. The home's inode tells it from a copy at the same path on another computer."""
        home, connection = desk.settings.home.resolve(), desk.client.connection
        computer = digest(str(home), str(home.stat().st_ino))[:8]
        if connection.built_in:
            return cls(computer, computer)
        is_local = urlsplit(desk.settings.address("API_BASE_URL")).hostname in LOOPBACK
        return cls(computer, digest(connection.place, platform.node() if is_local else "")[:8])

    def sign(self, message: Message) -> Signature:
        """Return the id for a new message. One that was asked for here is no business of the list's other computers."""
        return Signature(message.id, self.computer, self.computer if message.is_personal else self.task_list)

    def wants_the_same(self, message: Message, sequence_id: str, text: str) -> bool:
        """Say whether another computer's message has the same words, or is the same reminder for the same list."""
        ours, theirs = self.sign(message), Signature.of(sequence_id)
        return text == message.text or (theirs.message_id, theirs.task_list) == (ours.message_id, ours.task_list)

    def shares_the_tasks_of(self, sequence_id: str) -> bool:
        """Say whether a change to this computer's tasks bears on another's message."""
        return Signature.of(sequence_id).task_list == self.task_list


class Refused(DeskmateError):
    """The server answered, and did not do it."""


class BadMessage(Refused):
    """The server will not take this message, though it may take others."""


class TooMany(Refused):
    """The server wants no requests for some seconds."""

    def __init__(self, seconds: int, *, is_daily: bool) -> None:
        super().__init__(_QUOTA_SPENT if is_daily else _TOO_FAST, *([Advice("catch up")] if is_daily else []))
        self.seconds, self.is_daily = seconds, is_daily


@dataclass(frozen=True)
class Listed:
    """One of Deskmate's messages as the server has it."""

    time: int
    text: str
    """The digest of what it says."""


class Topic:
    """The topic in NTFY_URL. `seconds` is how long to wait for each reply."""

    def __init__(self, settings: Settings, seconds: float = 15) -> None:
        self._root, self._name = _split(channels.phone(settings))
        self._token = settings.api_key("NTFY_TOKEN")
        self._seconds = seconds
        self.warning = _check_encryption(self._root)
        self.mark = digest(self._root, self._name)[:8]
        """Tells this topic from another, and does not give it away."""

    def messages(self) -> tuple[dict[str, Listed], float]:
        """Return the messages that wait or have lately arrived, in the server's order, and the time on its clock."""
        body, date = self._request("GET", f"{self._name}/json?poll=1&sched=1")
        listed = {}
        try:
            for event in sorted(map(json.loads, body.splitlines()), key=lambda event: event["time"]):
                if event["event"] == "message" and event.get("sequence_id", "").startswith((OURS, SIGNED)):
                    text = digest(event.get("title", ""), event.get("message", ""), event.get("click", ""))
                    listed[event["sequence_id"]] = Listed(int(event["time"]), text)
            return listed, parsedate_to_datetime(date).timestamp() if date else time.time()
        except (ValueError, KeyError, TypeError, AttributeError):
            raise _not_ntfy() from None

    def post(self, sequence_id: str, message: Message, at: int | None = None) -> None:
        """Send a message now, or have it sent at a time on the server's clock. It replaces one that waits."""
        fields = {"topic": self._name, "sequence_id": sequence_id, "title": message.title, "message": message.body}
        if message.link:
            fields["click"] = message.link
        if at:
            fields["delay"] = str(at)
        body, _ = self._request("POST", "", json.dumps(fields, ensure_ascii=False).encode())
        if "id" not in _fields(body):
            raise _not_ntfy()

    def withdraw(self, sequence_id: str) -> None:
        """Take back a message that waits."""
        self._request("DELETE", f"{self._name}/{sequence_id}")

    def _request(self, method: str, path: str, data: bytes | None = None) -> tuple[bytes, str]:
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        options: dict[str, Any] = {"timeout": self._seconds, "allow_redirects": False, "stream": True}
        body = bytearray()
        try:
            with http_session(self._root) as session:
                reply = session.request(method, f"{self._root}/{path}", data=data, headers=headers, **options)
                for piece in reply.iter_content(65_536):
                    body += piece
                    if len(body) > MAX_REPLY_BYTES:
                        raise _not_ntfy()
        except requests.exceptions.SSLError:
            raise DeskmateError("The ntfy server's certificate is not trusted.", _CHECK_THE_ADDRESS) from None
        except requests.RequestException:  # Its own words would name the topic.
            raise DeskmateError(
                "The ntfy server is not answering. Your network may be down.", _CHECK_THE_ADDRESS
            ) from None
        if reply.status_code != 200:
            raise _failure(reply, _fields(bytes(body)).get("code"))
        return bytes(body), reply.headers.get("Date", "")


def _failure(reply: requests.Response, code: object) -> DeskmateError:
    status = reply.status_code
    if status == 429:
        wait = reply.headers.get("Retry-After", "")
        usual = 3600 if code == _DAILY_QUOTA else 30
        return TooMany(int(wait) if re.fullmatch(r"[0-9]{1,5}", wait) else usual, is_daily=code == _DAILY_QUOTA)
    if status in (401, 403):
        return Refused("The ntfy server refused access.", Advice("phone's token"))
    if 300 <= status < 400:
        return Refused(
            "The ntfy server redirects to another address, which is not followed.",
            Advice("change setting", "NTFY_URL", "that one"),
        )
    if status in (400, 413) and isinstance(code, int):
        return BadMessage(f"The ntfy server refused a message with its error {code}. Check its limits and its cache.")
    if status < 500:
        return Refused(f"The ntfy server answered {status}. It may be out of date.", _CHECK_THE_ADDRESS)
    return DeskmateError(f"The ntfy server failed with {status}. Try again later.")


def _not_ntfy() -> DeskmateError:
    return DeskmateError("What answers is not an ntfy server. You may have to log in to the Wi-Fi.", _CHECK_THE_ADDRESS)


def _fields(body: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(fields := json.loads(body), dict):
            return fields
    return {}


def _split(address: str) -> tuple[str, str]:
    """Return the server's address and the topic's name."""
    root, _, name = (address if "://" in address else f"https://{address}").rstrip("/").rpartition("/")
    with suppress(ValueError):
        parts = urlsplit(root)
        is_a_server = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if is_a_server and not re.search(r"[@?#\s\\]", root) and re.fullmatch(r"[-_A-Za-z0-9]{1,64}", name):
            return root, name
    raise SettingsError(
        "The phone's topic is not a whole address.",
        Advice("change setting", "NTFY_URL", "one such as https://ntfy.sh/YOUR-TOPIC. A token goes in NTFY_TOKEN"),
    )


def _check_encryption(root: str) -> str:
    """Refuse plain http across the internet. Return a warning if it crosses a private network."""
    parts = urlsplit(root)
    host = parts.hostname or ""
    if parts.scheme == "https" or host == "localhost":
        return ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        is_private = host.endswith(_PRIVATE_NAMES) or bool(re.fullmatch(r"[a-z][a-z0-9-]*", host))
    else:
        if address.is_loopback:
            return ""
        is_private = address.is_private or address in _SHARED_ADDRESSES
    if not is_private:
        raise SettingsError(
            "The ntfy server's address starts with http://, so anyone on the way could read it. Use https://.",
            _CHECK_THE_ADDRESS,
        )
    return "The ntfy server's address starts with http://, so others on your network can read your reminders and token."
