"""Splits "3h biology homework friday" into a title, a duration, a deadline and the rest, with no model."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.language.clocks import Hours, show_span
from deskmate.language.course_codes import leading_code
from deskmate.language.deadlines import When, as_a_deadline, days_of, show_when, take_repeat
from deskmate.language.mentions import Mention, ends_well, is_half_a_moment, mentions_in, stands_apart
from deskmate.language.repeats import Repeat
from deskmate.language.rules import Match, Unclear
from deskmate.language.sentence import A_DAY, GAP, Sentence
from deskmate.language.words import MONTH, WEAK
from deskmate.tasks.task import Due, due_day, show_due

MAX_LENGTH = 1_000

_A_NUMBER_THEN_A_DATE = re.compile(rf"(?<=[^\W\d] )(\d\d?) [-–—] (?=\d\d?\w{{0,2}} {MONTH}\b)", re.I)
_PLACE = re.compile(
    r"(?:(?<!\S)(?:in|at|@) |(?<=\0 )|(?<=\0, ))(?P<place>(?:(?!in |at )[\w'-]{1,20} ){0,3}"
    r"(?:hall|room|rm|building|lab|gym|theat(?:re|er)|auditorium|cent(?:re|er)|library)"
    r"(?: [a-z]{1,4}[ -]?\d[\d.-]{0,5}[a-z]?| [a-z]?[\d.-]{0,6}[a-z]?)?"
    r"|[a-z]{1,4} ?\d{2,4}[a-z]?(?<! \d\d))(?=[,.)]?(?:$| \0))",
    re.I,
)
_EXAM = re.compile(r"\b(?:exam(?:ination)?|mid-?term|finals?|test|viva)\b", re.I)
_PERIOD = r"(?:(?:period|block) \w\d?|\d(?:st|nd|rd|th) (?:period|block))"
_ENDS_AS_AN_EXAM = re.compile(rf"{_EXAM.pattern}(?: #?(?:\d\d?|i{{1,3}}))?(?:$|:| [(–—-]|,? (?:in )?{_PERIOD}$)", re.I)
_ABOUT_AN_EXAM = re.compile(
    r"\b(?:for|about|before|after|to|study|revise|review|prep\w*|practi[cs]e|past|sample|take-home|write|read"
    r"|book|grade|mark|make|print|fix|run|submit|finish|check|schedule|order|buy|unit)\b",
    re.I,
)
_TAKES_OUT = "fill|print|work|check|find|figure|sort|write|take|send|hand|try|clean|clear|move|night"
_HANDED_OUT = f"!{_TAKES_OUT} is|comes|goes|handed|given? out|released|assigned|posted|issued|unlocks (on)? ({A_DAY})"


@dataclass(frozen=True)
class Reading:
    """How a line was read."""

    words: dict[str, Any]
    """The arguments for `add_study_task`."""
    remarks: list[str]
    """What the user should be told: each guess, and each day, time or repeat that was not taken."""


def read_quick_add(text: str, now: datetime, look_back: int = 0, known: Collection[str] = ()) -> Reading:
    """Read a line, or raise InvalidInput with a question. Words that might belong to the title stay in it.

    Fields that are `known` already are not looked for.
    """
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"That is over {MAX_LENGTH:,} characters. Give a short title, and the rest as notes.")
    text = re.sub(r'@?\b(due|deadline|starts?|opens):"([^"]{1,60})"', r"\1: \2", text.replace("@due:", "due:"))
    line = Sentence(_A_NUMBER_THEN_A_DATE.sub(r"\1 · ", text), now, look_back)  # "Sheet 3 - 15 Jan" is no run of days.
    found: dict[str, Any] = {"priority": _take_priority(line), "course": _take_course(line)}
    if "weight" not in known:
        found["weight"] = _take_weight(line)
    if "hours" not in known:
        found["hours"] = _take_duration(line)
    rule = None if "repeat" in known else _take_repeat(line)
    deadline = None if "due" in known else _take_dates(line, found, rule)
    found["repeat"] = rule and str(rule)
    if deadline or "due" in known or "exam" in known:
        _take_exam(line, found, deadline, known)
    _remark_on_the_rest(line, known, rule)
    if "course" not in known and "parent" not in known:  # A step takes its parent's course.
        found["course"] = found["course"] or leading_code(line.title, now.year)
    return Reading({"title": line.title} | {name: value for name, value in found.items() if value}, line.remarks)


def _take_course(line: Sentence) -> str:
    """A task has one course. "#BIO" is surer than "@home", and other tags stay in the title."""
    tags = [found.start for found in line.find("TAG") if re.match(r"[#@]\D", found.named["tag"].word)]
    if not tags:
        return ""
    start = min(tags, key=lambda place: line[place].word[0] != "#")
    has_a_number = re.fullmatch(r".[a-z]{2,5} \d{3,4}[a-z]?", line.typed(start, start + 2), re.I)
    end = start + (2 if has_a_number and not line[start + 2].is_a("words|pages") else 1)
    line.take(start, end, kind="USED")
    return line.typed(start, end)[1:]


def _take_priority(line: Sentence) -> str:
    priority = ""
    for start, end, named in line.find("sign=!high|!low|!!|!!!"):
        priority = "low" if named["sign"].word == "!low" else "high"
        line.take(start, end, kind="USED")
    for start, end, _ in line.find("high|top|low -? priority|prio", "priority|prio :? high|low", "not|very? urgent"):
        # Not in "urgent care", or in "why reform is urgent".
        is_shouted = start == 1 and line.typed(start, end).isupper()
        is_a_label = line.is_a_break(end) or line[end].is_a("due|by|TAG|EVERY|NUMBER") or line[end].sure > WEAK
        is_a_subject = line[start - 1].is_a("is|are|was|as|so|more|most|a|the|of|on|about|and|or|vs|if")
        if (is_shouted or is_a_label) and not is_a_subject and end - start < len(line.tokens) - 2:
            priority = priority or ("low" if re.search("low|not", line.typed(start, end).lower()) else "high")
            line.take(start, end, kind="USED")
    return priority


def _take_weight(line: Sentence) -> str:
    weight = "worth|weight|weighted|counts? for? NUMBER|DECIMAL|100 %|percent"
    for start, end, named in line.find(f"{weight} of the|my? final|course? grade|mark", f"{weight} together?"):
        is_said = end - start > 2 and not line.typed(start, end).lower().startswith("for")
        if is_said or (line.is_a_break(start - 1) and line.is_a_break(end)):
            together = " together" * line[end - 1].is_a("together")
            line.take(start, end, kind="USED")
            return f"{named['number'].word}%{together}"
    for start, end, named in line.find("worth NUMBER|DECIMAL|BIG points|pts|point"):
        line.take(start, end, kind="USED")
        return f"{named['number'].word} points"
    return ""


def _take_duration(line: Sentence) -> str:
    length = "and? it|i? for|takes|need|needs? about|like? LENGTH"
    patterns = (f"{length} of revision|work (EDGE|MARK|due|{A_DAY})", f"{length} for it", f"{length} of?")
    lengths = [found for found in line.find(*patterns) if _is_work(line, found)]
    typed = [line.text[token.start : token.end] for found in lengths for token in [found.named["length"]]]
    if len(lengths) > 1:
        raise InvalidInput(f'Both "{typed[0]}" and "{typed[1]}" are lengths of time. Give one.')
    for start, end, _ in lengths:
        line.take(start, end, kind="USED")
    return "".join(typed)


def _is_work(line: Sentence, found: Match) -> bool:
    """Whether a length is an estimate. "400m" is a distance, and "section 7H" a name."""
    length, before = found.named["length"], line[found.start - 1]
    is_in_hours_or_minutes = re.search(r"_(h|m(?!o))|\dh", length.word)
    if length.sure == WEAK or not is_in_hours_or_minutes or before.is_a("at"):  # "At 15h" is a time of day.
        return False
    if before.kind == "CLOCK" and line[found.start].is_a("for") and _EXAM.search(line.text):
        return False  # It is the length of the exam's slot.
    typed = line.typed(found.start, found.end)
    is_a_name = re.fullmatch(r"\d+[hm]", typed, re.I) and (
        before.is_a("LABEL|class|form|group") or line[found.end].kind == "LABEL"
        if typed.isupper()
        else before.is_a("section|room|question|exercise|part")
    )
    if is_a_name:
        line.keep(found.start, found.end)
    return not is_a_name


def _take_repeat(line: Sentence) -> Repeat | None:
    """Take a repeat, if there is one. "Weekly review" has none, unless the line gives the series a start or an end."""
    for start, end, named in line.find("due? on|of? EVERY", "!this|next|last|due|by on? WEEKDAY"):
        token = named.get("every") or named["weekday"]
        typed = line.text[token.start : token.end]
        if token.kind == "WEEKDAY":  # "Mon/wed" is a timetable, but "thu/fri" may mean either day.
            if "/" not in token.word or (len(token.value) == 2 and (token.value[1] - token.value[0]) % 7 in (1, 6)):
                continue
            line.remarks.append(f'Read "{typed}" as those days of every week.')
            token = token._replace(value=Repeat("week", 1, tuple(sorted(token.value))))
        elif token.problem or not (re.search(r"(?i)\b(every|each)\b", typed) or _adverb_repeats(line, start, end)):
            continue
        starts = (found.named["day"] for found in line.find("starting|from on? day=DAY"))
        with as_a_deadline(line.text):
            return take_repeat(line, start, end, token.value, next((day.value for day in starts), None))
    return None


def _adverb_repeats(line: Sentence, start: int, end: int) -> bool:
    """It does in "quiz weekly" and "weekly quiz until May", but not in "Daily Mail"."""
    if line.is_a_break(end) or line[end].is_a("at|by|due|from|starting|until|for|except|TAG|PART") or line[end].sure:
        return True
    is_bounded = any(line.find("starting|until"))
    return start == 1 and is_bounded and line.text[line[end].start].islower()


def _take_dates(line: Sentence, found: dict[str, Any], rule: Repeat | None) -> Mention | None:
    """Put the start and the deadline in `found`, and return the deadline's mention."""
    opening, day, clock = _choose(line, rule)
    taken = [mention for mention in (opening, day, clock) if mention]
    for mention in taken:
        is_in_a_phrase = line[mention.start].is_a("before") and not ends_well(line, mention.end)  # "Before tues class"
        line.take(mention.start, mention.end, stays_in_title=is_in_a_phrase or line[mention.end].is_a("'s"))
    days_left = [place for place, _ in line.left_over() if line[place].is_a(A_DAY)]
    for mention in taken:
        if is_half_a_moment(line, mention) or (mention is clock and days_left and not (day or rule)):
            raise InvalidInput(
                f'The deadline in "{line.typed(mention.start - 2, mention.end + 2).strip()}" is unclear. '
                'Give one day after the word "due", as in "due monday 2pm".'
            )
    with as_a_deadline(" ".join(line.typed(each.start, each.end) for each in taken)):
        start, due, ends = _dates(line, opening, day, clock, rule)
    found["start"], found["due"] = start and start.isoformat(), due and show_when(due, ends)
    if day and due and rule and rule.first(due_day(due)) != due_day(due):
        line.remarks.append(
            f"The first deadline is {show_due(due_day(due))}, but after that it repeats {rule}. "
            "If those are two things to do, add each as a task of its own."
        )
    deadline = day or clock
    return deadline and replace(deadline, phrases=(clock.phrases if clock else {}) | deadline.phrases)


def _choose(line: Sentence, rule: Repeat | None) -> tuple[Mention | None, Mention | None, Mention | None]:
    """Return the start, the day of the deadline, and a time that stands apart from that day."""
    everything = mentions_in(line)
    times_of_a_repeat = [each for each in everything if not each.has_a_day and line[each.start - 1].kind == "TAKEN"]
    mentions = [each for each in everything if (rule and each in times_of_a_repeat) or _is_usable(line, each)]
    starts = [each for each in mentions if each.has_a_day and each.role in ("starting", "from")]
    days = [each for each in mentions if each.has_a_day and each not in starts]
    clocks = [each for each in mentions if not each.has_a_day]
    day = max(days, key=lambda each: (each.role == "due", each.role in ("by", "until"), each.start), default=None)
    opening = starts[0] if starts else day and _unsaid_start(line, days, day)
    if opening and day and _runs_up_to(line, opening, day):
        opening = replace(opening, end=day.start)
    clock = None if not clocks or (day and "time" in day.phrases) else max(clocks, key=lambda each: each.sure)
    if clock and not day and not rule:  # "Tomorrow's tutorial at 10am"
        day = next((each for each in everything if each.has_a_day and line[each.end].is_a("'s")), None)
    return opening, day, clock


def _unsaid_start(line: Sentence, days: list[Mention], deadline: Mention) -> Mention | None:
    """Find the first day of "out Feb 1 due Feb 3", or of "tomorrow to Feb 5"."""
    if not deadline.role:
        return next((day for day in days if _runs_up_to(line, day, deadline)), None)
    handed_out = {found.end: found.start for found in line.find(_HANDED_OUT)}
    day = next((day for day in days if day is not deadline and day.start in handed_out), None)
    return day and replace(day, start=handed_out[day.start])


def _runs_up_to(line: Sentence, first: Mention, last: Mention) -> bool:
    return first.end == last.start - 1 and line[first.end].is_a("to|-|--")


def _is_usable(line: Sentence, mention: Mention) -> bool:
    """A day that cannot be read stays in the title, unless it is said to be the deadline or has a time."""
    day = mention.phrases.get("day")
    if not stands_apart(line, mention):
        return False
    if not day or mention.role == "due" or "time" in mention.phrases or "is a" in day.problem:
        return True
    if day.problem or (day.kind == "WEEKDAY" and len(day.value) > 1):
        return False
    return day.kind != "PERIOD" or day.value.name in ("weekend", "dates")


def _dates(
    line: Sentence, opening: Mention | None, day: Mention | None, clock: Mention | None, rule: Repeat | None
) -> tuple[Due | None, Due | None, datetime | None]:
    """Return the start, the deadline and the end of a slot."""
    now, today = line.now, line.now.date()
    start: Due | None = None
    phrases = (clock.phrases if clock else {}) | (day.phrases if day else {})
    run = phrases.get("day") or (opening.phrases.get("day") if opening else None)
    if run and run.kind == "PERIOD" and run.value and run.value.name == "dates":  # "Feb 1 to Feb 5"
        start, last = days_of(run, today)
        phrases["day"] = run._replace(kind="DAY", value=last)
        opening = opening if day else None
    if opening and rule and not day:  # "Starting Feb 1" is a repeat's first deadline, and no day on which it opens.
        phrases, opening = opening.phrases | phrases, None
    if opening:
        start = When.of(opening.phrases.values(), now).deadline(now)[0]
    if not phrases:
        return start, None, None
    when = When.of(phrases.values(), now)
    if rule and not day:
        when = replace(when, day=_first_day(rule, when, now))
    due, ends = when.deadline(now)
    if isinstance(when.time, Hours) and len(spans := when.time.readings(when.part)) > 1:
        line.remarks.append(f"That was taken as {show_span(*spans[0])}. If it is not, say am or pm.")
    is_a_week_on = run and run.kind == "WEEKDAY" and when.day == today + timedelta(7)
    if is_a_week_on and when.part in ("evening", "night"):
        line.remarks.append(f'That is next week\'s {now:%A}. For this one, say "tonight".')
    if start and due_day(start) > due_day(due) >= today == due_day(start) - timedelta(7):
        start -= timedelta(7)  # "Opens Monday, due Friday", said on that Monday.
    return start, due, ends


def _first_day(rule: Repeat, when: When, now: datetime) -> date:
    """Return the day of a repeat's first deadline. That is today only if its time is still to come."""
    day = rule.first(when.day or now.date())
    with suppress(Unclear):
        has_passed = not when.day and day < due_day(when.deadline(now)[0])
        if has_passed and (following := rule.after(day)):
            return due_day(following[0])
    return day


def _take_exam(line: Sentence, found: dict[str, Any], deadline: Mention | None, known: Collection[str]) -> None:
    """An exam has a slot, or is named as one and is not "due". "Study for the exam" is none."""
    place = None if "place" in known else _PLACE.search(line.rest)
    name = " ".join(line.rest[: place.start() if place else None].replace(GAP, " ").split()).strip(" ,:–—-(")
    is_named = bool(_ENDS_AS_AN_EXAM.search(name)) and not _ABOUT_AN_EXAM.search(name)
    has_slot = " to " in (found.get("due") or "")
    is_handed_in = deadline and deadline.role in ("due", "by", "until")
    if not (has_slot or "exam" in known or (is_named and not is_handed_in)):
        return
    found["exam"] = deadline is not None
    if has_slot and not _EXAM.search(name) and "exam" not in known:
        line.remarks.append("With a start and an end it is kept as an exam, and that time is busy.")
    if found.get("hours") and deadline and "time" in deadline.phrases and not has_slot:
        line.remarks.append(
            f'Read "{found["hours"]}" as time to revise. The length of the exam itself is written like '
            '"9am for 3 hours" or "9-12".'
        )
    if place and place.start():
        places = [at for at, token in enumerate(line.tokens) if place.start() <= token.start < place.end() and at]
        found["place"] = place["place"]
        line.take(places[0], places[-1] + 1, kind="USED")


def _remark_on_the_rest(line: Sentence, known: Collection[str], rule: Repeat | None) -> None:
    for start, end, _ in line.find("until|except the? WORD|MARK?") if rule else ():
        line.remarks.append(f'"{line.typed(start, end)}" stays in the title. A repeat ends with "until 15 March".')
    for start, end in line.left_over():
        token = line[start]
        if ("repeat" if token.kind == "EVERY" else "hours" if token.kind == "LENGTH" else "due") in known:
            continue
        words = line.typed(start - line[start - 1].is_a("due|until|for"), end)
        if token.kind == "EVERY":
            advice = 'a repeat. One is written like "every monday" or "every 2 weeks"'
        else:
            advice = 'a date. A deadline is written like "due 15 March"'
        line.remarks.append(f'"{words}" stays in the title, and was not taken as {advice}.')
