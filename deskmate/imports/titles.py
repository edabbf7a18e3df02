"""What a calendar event's title says that it is: an exam, a holiday, an opening or a deadline."""

import re

from deskmate.text import fold

_OPENS = re.compile(
    r" (?:\((?:quiz )?opens\)|\(?(?:opens|se abre|abren?|öffnet|beginnt|s'ouvre|ouvre)\)?"
    r"|(?:[-–]|is|becomes) available|[-–] availability starts)$",
    re.I,
)
_LOCKS = re.compile(r" [-–] availability ends$", re.I)
_DUE = re.compile(r" (?:is due|closes|should be completed|[-–] Due|[-–] Availability Ends)$")
_OTHER_DUE = re.compile(
    r" (?:\((?:quiz )?closes\)|due|closes|se cierra|cierran?|pendiente|schließt|endet|ist fällig|se termine|ferme)$"
)
_EXAM = re.compile(
    r"\b(?:exams?|examination|examen|klausur|prüfung)\d{0,2}\b"
    # These also have other senses, as in "final project", so they count only where a phrase ends.
    r"|(?<![\w-])(?:mid-?terms?|finals?|test|quiz|resit|prelim|viva|parcial|partiel)"
    r"(?= ?#?\d| ?[:(\[,]| [-–—|]| (?:[ivx]{1,4}|[a-d]|in|on|at|for|one|two|three)\b|$)"
)
_ABOUT_AN_EXAM = re.compile(
    r"\b(?:prep|preparation|prepare|review|revision|revise|practice|mock|sample|lecture|tutorial|seminar|workshop"
    r"|office hours?|q ?& ?a|help|skills|techniques?|tips|info|briefing|debrief|feedback|results?|solutions?|viewing"
    r"|registration|register|sign[ -]?up|timetable|schedule|period|due|deadline|take[ -]home|pub|blood|eye|covid"
    r"|(?<!case )study|studying|(?:exams?|finals|midterms?) week)\b"
)
_DEADLINE = re.compile(r"\b(?:due(?! (?:to|diligence|process)\b)|deadline|submit|hand[ -]in)\b")
_DURING_CLASS = re.compile(r"\b(?:in|during) (?:the )?(?:lecture|tutorial|seminar)\b")
_HOLIDAY = re.compile(
    r"no (?:class(?:es)?|lectures?|school|teaching)(?: .{1,40})?|.{1,60} no (?:class(?:es)?|lectures?|school)"
    r"|(?:class(?:es)?|lectures?) (?:cancell?ed|suspended)|(?:university|campus|college|school) (?:is )?clos(?:ed|ure)"
    r"|(?:[\w'’.-]{1,20} ){0,4}(?:break|holidays?|recess|vacation|(?:reading|study) (?:week|days?))"
    r"|(?:final )?(?:exams?|examination|finals) (?:period|week)"
    r"|(?:thanksgiving|christmas|easter)(?: day| eve| monday| sunday)?|good friday|\w{0,20}ferien|feiertag"
    r"|(?:new year['’]?s|labou?r|memorial|family|boxing|independence|canada|victoria|veterans|presidents['’]?"
    r"|mlk|martin luther king,?(?: jr\.?)?) day"
)
_WORK = re.compile(
    r"\b(?:due|deadline|closes|submit|hand in|essay|paper|report|assignment|homework|hw|quiz|project|problem set"
    r"|worksheet|exercises?|read|write|watch|book|plan|pack|apply|finish)\b"
)
_CLASS = re.compile(r"\b(?:lectures?|tutorials?|seminars?|class(?:es)?|office hours?)\b")
_PARTS = re.compile(r" [-–—|/] |[:;()\[\]!]")


def is_opening(title: str) -> bool:
    """Whether it says when work can begin, as "Quiz 1 opens" does."""
    return bool(_OPENS.search(title))


def is_lock(title: str) -> bool:
    """Whether it says when even late work is no longer taken."""
    return bool(_LOCKS.search(title))


def is_a_target(title: str) -> bool:
    """Whether it is Moodle's reminder of when work should be complete, which may stand beside the deadline."""
    return title.endswith(" should be completed")


def ends_as_due(title: str) -> bool:
    """Whether it ends as a course site words a deadline."""
    return not is_opening(title) and subject(title) != fold(title)


def names_a_deadline(title: str) -> bool:
    """Whether it says that something is due."""
    return ends_as_due(title) or bool(_DEADLINE.search(fold(title)))


def without_ending(title: str) -> str:
    """Return the task's title: "Quiz 1" for "Quiz 1 closes"."""
    return _DUE.sub("", title)


def subject(title: str) -> str:
    """Return what the opening and the deadline of one piece of work have in common."""
    if is_opening(title):
        return fold(_OPENS.sub("", title))
    return _OTHER_DUE.sub("", fold(without_ending(title)))


def is_exam(title: str) -> bool:
    """Whether it names an exam that is sat, and not a class about one or the closing of an online one."""
    text = _DURING_CLASS.sub("", fold(title)).strip()
    return bool(_EXAM.search(text)) and not _ABOUT_AN_EXAM.search(text) and subject(title) == fold(title)


def is_a_class(title: str) -> bool:
    """Whether it names teaching, and no work."""
    return bool(_CLASS.search(fold(title))) and not _WORK.search(fold(title))


def names_work(title: str) -> bool:
    """Whether it speaks of something to do or to hand in."""
    return bool(_WORK.search(fold(title)))


def is_holiday(title: str) -> bool:
    """Whether it names days with no classes, and no work."""
    text = fold(title)
    return not _WORK.search(text) and any(_HOLIDAY.fullmatch(part.strip()) for part in _PARTS.split(text))
