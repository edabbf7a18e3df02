"""Reads when a reminder should come: "Friday at 9", "two hours before", "10pm to 7am"."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from deskmate.errors import InvalidInput
from deskmate.language.clocks import DAY, NOON, Clock, Hours, time_of
from deskmate.language.days import coming
from deskmate.language.deadlines import EXACT, When
from deskmate.language.lengths import UNITS, Length
from deskmate.language.mentions import Mention, is_half_a_moment, is_short, mentions_in, stands_apart
from deskmate.language.rules import Match, Unclear
from deskmate.language.sentence import A_DAY, Sentence, explained, value_of
from deskmate.language.tokens import Token
from deskmate.language.words import WEAK
from deskmate.reminders.rules import Lead, QuietHours
from deskmate.text import shorten

MAX_LEAD_DAYS = 90

_EXAMPLES = 'Say, for example, "Friday at 9am", "in 20 minutes" or "2 hours before".'
_PARTS_OF_DAY = {"afternoon": time(15), "evening": time(18), "night": time(20), "eod": time(18)}
_BEFORE = "before|ahead|earlier|early|prior"
_LEADS = (
    f"LENGTH {_BEFORE}",
    f"on? the? unit=day|week|fortnight {_BEFORE}",
    f"on? the? PART {_BEFORE}",
    f"on? the same? unit=day|morning of|itself !{A_DAY}",
    "on the same? unit=day|morning !of",
    "(EDGE) the same? unit=day|morning (EDGE)",
    "on the due",
)
_ANY_DAY = datetime(2001, 1, 1, tzinfo=UTC)


class NoTime(InvalidInput):
    """The sentence says what to remember, but not when. It may be meant as a task."""


@dataclass(frozen=True)
class Moment:
    """A time that was named."""

    at: datetime
    """As `ReminderRule.at`."""
    is_exact: bool = True
    """False if only a day was named, or a part of one."""


def take_times(sentence: Sentence) -> list[Moment | Lead]:
    """Take the words that say when. Any others that look like time stay in what is said, with a remark."""
    with explained(f'When is "{shorten(sentence.text, 60)}"? It is', _EXAMPLES, EXACT):
        mentions = mentions_in(sentence)
        opens_with_a_time = mentions and mentions[0].start == 1 and not sentence[mentions[0].end].is_a(_BEFORE)
        leads = [] if opens_with_a_time else list(sentence.find(*_LEADS))
        for start, end, _ in leads:
            sentence.take(start, end)
        for start, end, _ in sentence.find("(TAKEN) ,? and? again|then? (TAKEN)"):
            sentence.take(start, end)
        if any(sentence.find("LENGTH ,|and (TAKEN)", "NUMBER and (TAKEN)", "(TAKEN) and LENGTH")):
            raise Unclear('each length of time needs a "before" of its own')
        _refuse_a_repeat(sentence)
        # In "2 hours before the exam on Friday" the day helps to name the exam. It gives no time to count back from.
        is_in_hours = any(is_short(token) for lead in leads for token in lead.named.values())
        lacks_a_time = not any("time" in each.phrases for each in mentions)
        phrases = {} if is_in_hours and lacks_a_time else _take_moment(sentence, is_needed=not leads)
        times = [_before(sentence, lead, phrases) for lead in leads] or _moments(sentence, phrases)
    for start, end in sentence.left_over():
        words = sentence.typed(start, end)
        if sentence[start].kind == "EVERY":
            first = start - sentence[start - 1].is_a("of")
            if sentence[first - 1].kind == "TAKEN":
                sentence.take(first, end)
            sentence.remarks.append(
                f'"{words}" was not used: the reminder comes once. For more, add a task that repeats.'
            )
        elif not leads and not is_short(sentence[start]):
            sentence.remarks.append(f'"{words}" is part of what the reminder says, and not of when it comes.')
    return times


def _refuse_a_repeat(sentence: Sentence) -> None:
    """Refuse a repeat that stands for the day. With a day of its own, the reminder can come once."""
    repeats = sentence.find("EVERY !WORD", "EVERY (at|on|to|about|that|for|from|until)", "mornings|evenings|nights")
    if any(repeats) and not any(sentence.find("DAY|SOON|TAKEN")):
        raise InvalidInput(
            'A reminder at a time comes once. For one that repeats, add a task that repeats, such as "Flashcards '
            'every day at 6pm". Then say "remind me 5 minutes before Flashcards", and it comes each time.'
        )


def _take_moment(sentence: Sentence, *, is_needed: bool) -> dict[str, Token]:
    """Take the mention that opens the sentence, or else the only one. Its other half may stand further on."""
    mentions = mentions_in(sentence)
    front = [each for each in mentions[:1] if each.start == 1 and not sentence[each.end].is_a("'s")]
    free = [each for each in mentions if each not in front and _says_when(sentence, each)]
    if front and sentence[front[0].end].is_a("that"):
        free = []
    if not (front or free):
        free = [each for each in mentions[-1:] if _may_say_when(each)]
        sentence.remarks += [f'"{sentence.typed(each.start, each.end)}" was taken as when.' for each in free]
    chosen: list[Mention] = []
    phrases: dict[str, Token] = {}
    for mention in [*front, *free]:
        is_whole = any(token.is_a("SOON|STAMP") for token in (*phrases.values(), *mention.phrases.values()))
        if not (phrases.keys() & mention.phrases.keys() - {"part"} or (phrases and is_whole)):
            chosen.append(mention)
            phrases = mention.phrases | phrases
        elif not front:
            raise InvalidInput('Which time is meant? Put it first, as in "remind me Friday at 9am to call mum".')
    for mention in chosen:
        end = mention.end - 2 * ("length" in mention.phrases)  # "For an hour" is part of what to do.
        sentence.take(mention.start, end, stays_in_title=mention.role == "by" and mention not in front)
    if phrases and not front and not any(each.has_a_day for each in chosen):
        _take_day_from_subject(sentence, phrases)
    if any(is_half_a_moment(sentence, mention) for mention in chosen):
        raise Unclear("it names more than one time")
    if is_needed and not phrases:
        raise _no_time(sentence, mentions)
    phrases.pop("length", None)
    return phrases


def _says_when(sentence: Sentence, mention: Mention) -> bool:
    """After "for" or "by", a day belongs to what is said: "to book the room for Friday"."""
    follows_a_time = sentence[mention.start - 1].kind == "TAKEN" and "day" not in mention.phrases
    return not mention.role and (follows_a_time or stands_apart(sentence, mention))


def _may_say_when(mention: Mention) -> bool:
    """With no other time, "for tomorrow at 5pm" is one. So is "by Friday", but at "by 8am" it would be too late."""
    return mention.sure > WEAK and mention.role == ("for" if "time" in mention.phrases else "by")


def _take_day_from_subject(sentence: Sentence, phrases: dict[str, Token]) -> None:
    """A time at the end is on the day that the subject names: "about tomorrow's tutorial at 10am"."""
    if found := next(sentence.find(f"day={A_DAY} ('s)"), None):
        phrases["day"] = found.named["day"]
        sentence.take(found.start, found.end, stays_in_title=True)
    elif any(sentence[place].is_a(A_DAY) and sentence[place].sure for place, _ in sentence.left_over()):
        raise InvalidInput('Which day is meant? Put the time first, as in "remind me Friday at 9am to call mum".')


def _no_time(sentence: Sentence, mentions: list[Mention]) -> InvalidInput:
    if sentence[1].is_a("before"):
        return InvalidInput('How long before? Say, for example, "2 hours before" or "the day before".')
    if any("time" in each.phrases and each.role in ("by", "due") and each.sure > WEAK for each in mentions):
        return InvalidInput('At what time? Put it first, as in "remind me tomorrow at 7am to hand it in by 9".')
    return NoTime(f"When? No reminder was set. {_EXAMPLES}", for_model=f"The exact form is {EXACT}.")


def _moments(sentence: Sentence, phrases: dict[str, Token]) -> list[Moment | Lead]:
    """Return one for each day: "Monday and Wednesday at 9" has two."""
    now, day = sentence.now, phrases.get("day")
    if not (day and day.kind == "WEEKDAY"):
        return [_moment(sentence, When.of(phrases.values(), now))]
    others = [token for token in phrases.values() if token is not day]
    when = When.of(others, now) if others else When()
    moments = [_moment(sentence, replace(when, day=coming(weekday, now.date()))) for weekday in day.value]
    if any((each.at.date() - now.date()).days == 7 and each.at.time() > now.time() for each in moments):
        sentence.remarks.append(f'That is next week\'s {now:%A}. For this one, say "today".')
    return list(moments)


def _moment(sentence: Sentence, when: When) -> Moment:
    now, said = sentence.now, when.time
    if isinstance(said, Hours):  # It comes when they begin.
        said = Clock(*divmod(said.readings(when.part)[0][0], 60), "24")
    if not said:
        usual = _PARTS_OF_DAY.get(when.part, time(9))
        day = when.day or now.date() + timedelta(usual <= now.time())
        if day == now.date() and usual <= now.time():
            raise InvalidInput('At what time today? Say, for example, "today at 9pm" or "in 2 hours".')
        return Moment(datetime.combine(day, usual), is_exact=False)
    if isinstance(said, Clock) and not said.in_the(when.part).half and said.hour != 12:
        at = _with_a_bare_hour(said, when.day, now)
        sentence.remarks.append(
            f"That was read as {at:%H:%M}. If you meant the other {said.hour} o'clock, say am or pm."
        )
        return Moment(at)
    due = replace(when, time=said).deadline(now)[0]
    assert isinstance(due, datetime)
    if isinstance(said, datetime) or said.zone or due.fold:
        return Moment(due.astimezone(UTC))
    return Moment(due.replace(tzinfo=None), not said.is_rough)


def _with_a_bare_hour(clock: Clock, day: date | None, now: datetime) -> datetime:
    """Take "Friday at 9" for the morning, and "Friday at 5" for the afternoon, as people do."""
    usual, late = time_of(clock.likeliest()), time_of(clock.readings[-1])
    if not day and late <= now.time():
        hour = clock.hour
        raise InvalidInput(f'Is that {hour} am or {hour} pm tomorrow? Say, for example, "tomorrow at {hour}am".')
    day = day or now.date()
    return datetime.combine(day, late if day == now.date() and usual <= now.time() else usual)


def _before(sentence: Sentence, found: Match, phrases: dict[str, Token]) -> Moment | Lead:
    """Return how long before a deadline. If the sentence says when the thing is, return the moment itself."""
    values = {name: value_of(token) for name, token in found.named.items()}
    is_earlier = re.search(f"(?i){_BEFORE}|advance", sentence.typed(found.start, found.end))
    length = values.get("length") or (UNITS[values.get("unit", "day")] if is_earlier else Length())
    when = When.of(phrases.values(), sentence.now) if phrases else When()
    if when.day or (length.minutes and when.time):
        moment = _moment(sentence, when)
        days, minutes = timedelta(length.days + 30 * length.months), timedelta(minutes=round(length.minutes))
        return replace(moment, at=moment.at - days - minutes)
    if "length" in values and length.is_short:
        if not round(length.minutes):
            raise InvalidInput('A reminder comes at least a minute before. Say, for example, "10 minutes before".')
        return Lead(minutes=round(length.minutes))
    days_before = round(length.days + 30 * length.months)
    if days_before > MAX_LEAD_DAYS:
        raise InvalidInput(f"A reminder comes at most {MAX_LEAD_DAYS} days before. For an earlier one, name its day.")
    part = when.part or values.get("part") or ("" if days_before else "morning")
    if isinstance(when.time, Clock):
        return Lead(days=days_before, clock=f"{time_of(when.time.minutes(part)):%H:%M}")
    return Lead(days=days_before, clock="morning" if part == "morning" else "evening")


def parse_clock(text: str, part_of_day: str = "") -> time:
    """Read a time of day. With no am or pm, `part_of_day` decides: "morning" or "evening"."""
    with explained(f'The time of day "{shorten(text, 40)}" is', 'Write it like "7:30am" or "19:00".', "HH:MM"):
        when = When.of(Sentence(f"at {text[:100].removeprefix('at ')}", _ANY_DAY).tokens, _ANY_DAY)
        if when.day or not isinstance(when.time, Clock):
            raise Unclear("it is not a time of day")
        return time_of(when.time.minutes("" if when.time.half or when.time.hour == 12 else part_of_day) % DAY)


def parse_quiet(text: str) -> QuietHours:
    """Read "10pm to 7am". Bare hours, as in "10 to 7", are a night."""
    sentence = Sentence(text[:200], _ANY_DAY)
    if any(not each.named["days"].is_a("every_day|every") for each in sentence.find(f"days={A_DAY}|EVERY")):
        raise InvalidInput('Quiet hours are the same on every day. Give only the times, such as "10pm to 7am".')
    both = ("after first=CLOCK or|and before last=CLOCK", "before last=CLOCK or|and after first=CLOCK", "from? HOURS")
    found = next(sentence.find(*(f"(EDGE) {each} EVERY? PART? (EDGE)" for each in both)), None)
    if not found or any(token.problem for token in found.named.values()):
        raise InvalidInput('Quiet hours need a start and an end, such as "10pm to 7am", or "off".')
    values = {name: token.value for name, token in found.named.items()}
    first, last = values.get("hours") or (values["first"], values["last"])
    is_24_hour = all(each.minute is not None and (each.half == "24" or each.hour >= 10) for each in (first, last))
    if is_24_hour:
        first, last = (each._replace(half=each.half or "24") for each in (first, last))
    if not first.half and not 7 <= first.hour <= 11:
        raise InvalidInput(f"Do the quiet hours start at {first.hour} am or {first.hour} pm? Say which.")
    end = last.minutes("" if last.half or last.hour == 12 else "morning") % DAY
    start = first.minutes("" if first.half else "morning" if end >= NOON else "evening") % DAY
    if start == end:
        raise InvalidInput('Quiet hours cannot last all day. Give two different times, such as "10pm to 7am".')
    return QuietHours(time_of(start), time_of(end))
