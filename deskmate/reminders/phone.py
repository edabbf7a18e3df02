"""Makes what waits on the ntfy server match what is wanted, within a daily budget.

The server's own list is the truth. The ledger is written before each request, and keeps what the server forgets.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from deskmate.errors import DeskmateError
from deskmate.reminders.agenda import Agenda, begin
from deskmate.reminders.ledger import DAY, Channel, Entry, Ledger
from deskmate.reminders.message import Message
from deskmate.reminders.ntfy import KEPT_FOR, LEAST_DELAY, MOST_DELAY, BadMessage, Refused, TooMany, Topic

BUDGET = 150
"""Posts and withdrawals in any 24 hours. Each message that waits keeps one back for its own withdrawal."""
BUDGET_FOR_REWORDING = 100
BUDGET_FOR_MORNINGS = 50
"""Past this, only the next morning's plan is reworded, and only every half hour."""
MOST_POSTS_IN_A_RUN = 40
"""The server takes 60 requests in a burst."""
TOO_LATE_TO_REPLACE = 30
"""Seconds. A message might arrive while its replacement is on the way, and so come twice."""
CLOCKS_AGREE = 120


class Phone:
    """One run's dealings with the topic. The caller holds the ledger's lock."""

    def __init__(self, topic: Topic, ledger: Ledger, home: Path, now: float) -> None:
        if ledger.topic != topic.mark:
            ledger.topic, ledger.phone, ledger.paused_until = topic.mark, Channel(), 0
        self._topic, self._ledger, self._home, self._now = topic, ledger, home, now
        self._entries = ledger.phone.entries
        self._server_clock = now + ledger.server_ahead - time.monotonic()
        self.posted = self.withdrawn = self.left_out = self.rewordings_left = 0

    def is_up_to_date(self, agenda: Agenda) -> bool:
        """Say from the ledger alone whether there is nothing to do."""
        messages = agenda.messages(self._ledger.phone)
        is_sure = all(entry.state != "unsure" for entry in self._entries.values())
        is_recent = self._now - self._ledger.phone.checked < DAY
        return is_sure and is_recent and not self._unwanted(messages) and not self._to_post(messages)

    def update(self, agenda: Agenda, has_time: Callable[[], bool]) -> None:
        """Withdraw what is no longer wanted, then post the rest, the most important first."""
        channel = self._ledger.phone
        channel.since = channel.since or self._now
        self.look()
        begin(channel, self._now)
        channel.checked = self._now
        messages = agenda.messages(channel)
        for name in self._unwanted(messages):
            if not has_time():
                raise DeskmateError("The ntfy server is slow.")
            self._withdraw(name)
        refusal = None
        for message in self._to_post(messages):
            if self.posted >= MOST_POSTS_IN_A_RUN or not has_time() or not self._can_afford(message):
                if self._is_rewording(message):
                    self.rewordings_left += 1
                else:
                    self.left_out += 1
                continue
            try:
                self.post(message)
            except BadMessage as error:
                refusal = error
        if refusal:
            raise refusal

    def withdraw_all(self) -> None:
        """Take back all that waits."""
        self.look()
        for name in self._waiting():
            self._withdraw(name)

    def look(self) -> None:
        """Correct the ledger by the server's list, which settles any request whose answer was lost."""
        with self._asking():
            listed, server_now = self._topic.messages()
        ledger = self._ledger
        self._server_clock = server_now - time.monotonic()
        ledger.server_ahead = server_now - self._now if abs(server_now - self._now) > CLOCKS_AGREE else 0
        ledger.spent = [moment for moment in ledger.spent if moment > server_now - DAY]
        if not ledger.spent and not self._entries:  # The ledger may have been deleted.
            ledger.spent = [server_now] * len(listed)
        for name, entry in list(self._entries.items()):
            if name in listed or entry.state == "arrived":
                continue
            would_be_listed = entry.server_at > server_now - (KEPT_FOR if entry.state == "unsure" else 0)
            if would_be_listed:
                del self._entries[name]
            else:
                entry.state = "arrived"
        for name, found in listed.items():
            entry = self._entries.setdefault(name, Entry("unsure", 0, [name]))
            if found.time != entry.server_at:
                entry.at, entry.server_at = found.time - ledger.server_ahead, found.time
            entry.state, entry.text = "waiting" if found.time > server_now else "arrived", found.text

    def post(self, message: Message) -> None:
        """Hand one message to the server."""
        at = None
        if message.at > self._now:
            at = round(max(message.at + self._ledger.server_ahead, self._server_now() + LEAST_DELAY))
        before = self._entries.get(message.id)
        entry = Entry("unsure", message.at, list(message.covers), message.text, at or self._server_now(), self._now)
        self._entries[message.id] = entry
        try:
            with self._spending():
                self._topic.post(message, at)
        except Refused:
            del self._entries[message.id]
            if before:
                self._entries[message.id] = before
            raise
        entry.state = "waiting" if at else "arrived"
        self.posted += 1

    def _withdraw(self, name: str) -> None:
        self._entries[name].state = "unsure"
        with self._spending():
            self._topic.withdraw(name)
        del self._entries[name]
        self.withdrawn += 1

    def _waiting(self) -> list[str]:
        return [name for name, entry in self._entries.items() if entry.state == "waiting"]

    def _unwanted(self, messages: list[Message]) -> list[str]:
        wanted = {message.id for message in messages if self._is_in_reach(message)}
        unwanted = [name for name in self._waiting() if name not in wanted and self._entries[name].at > self._now]
        return sorted(unwanted, key=lambda name: self._entries[name].at)

    def _to_post(self, messages: list[Message]) -> list[Message]:
        needed = [message for message in messages if self._is_in_reach(message) and self._differs(message)]
        return sorted(needed, key=lambda message: (self._is_rewording(message), message.kind == "morning", message.at))

    def _is_in_reach(self, message: Message) -> bool:
        return message.at - self._now <= MOST_DELAY

    def _differs(self, message: Message) -> bool:
        entry = self._entries.get(message.id)
        if entry is None:
            return True
        if entry.state == "arrived" or entry.at - self._now < TOO_LATE_TO_REPLACE:
            return False
        if entry.text == message.text:
            entry.covers = list(message.covers)  # The server's list does not have these.
        return entry.text != message.text or not self._is_rewording(message)

    def _is_rewording(self, message: Message) -> bool:
        entry = self._entries.get(message.id)
        return entry is not None and abs(entry.at - message.at) < LEAST_DELAY

    def _can_afford(self, message: Message) -> bool:
        used = len(self._ledger.spent) + len(self._waiting())
        if not self._is_rewording(message):
            return used + 2 <= BUDGET
        if message.kind == "morning" and used >= BUDGET_FOR_MORNINGS:
            has_rested = abs(self._now - self._entries[message.id].written) >= 1800
            return has_rested and message.at - self._now < DAY and used < BUDGET
        return used < BUDGET_FOR_REWORDING

    def _server_now(self) -> float:
        return self._server_clock + time.monotonic()

    @contextmanager
    def _spending(self) -> Iterator[None]:
        self._ledger.spent.append(self._server_now())
        self._ledger.save(self._home)
        try:
            with self._asking():
                yield
        except Refused:
            self._ledger.spent.pop()
            raise

    @contextmanager
    def _asking(self) -> Iterator[None]:
        if 0 < self._ledger.paused_until - self._now <= DAY:
            raise TooMany(0)
        try:
            yield
        except TooMany as error:
            self._ledger.paused_until = self._now + min(error.seconds, DAY)
            raise
