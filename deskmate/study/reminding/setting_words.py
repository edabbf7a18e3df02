"""Reads a sentence that changes the daily times or the quiet hours: "no reminders between 11pm and 7am"."""

import re

from deskmate.study.reminding.opening import THE_PLAN_AT, bare_request
from deskmate.study.reminding.when_words import plain

_DAILY = r"(?:(?:the|my|every|each) )?(?P<name>morning|evening|quiet)s?(?: (?:hour|time|reminder|plan|one)s?)?"
_TIMES = r"(?:from|between|midnight|noon|\d).*"
_OFF = r"(?:(?:turn|switch) off|no(?: more)?|stop|disable|cancel|remove|clear)"
_ON = r"(?:(?:turn|switch) on|enable)"
_HUSH = r"(?:(?:don'?t|do not|never) (?:remind|disturb|notify)(?: me)?|no (?:reminders|notifications))"
_SETTINGS = (
    (rf"{_OFF} {_DAILY}", "off"),
    (rf"{_ON} {_DAILY}", "on"),
    (rf"(?:(?:turn|switch) )?{_DAILY}:? (?:back )?(?P<value>on|off)", ""),
    (rf"(?:(?:set|change|move|make|send) )?{_DAILY}:?(?: (?:to|at|are|is))? (?P<value>{_TIMES})", ""),
    (rf"{_HUSH} (?P<value>(?:between|from|after|before|midnight|\d).*)", ""),
    (r"not (?P<value>(?:between|from) .*)", ""),
)
_HAS_A_SUBJECT = re.compile(r" (?:about|that|to (?!\d|midnight|noon))")
_ALL = r"(?:(?:all|my|the) )*(?:reminders|notifications)"
_SWITCHES = {
    "off": rf"{_OFF} {_ALL}|(?:(?:turn|switch) {_ALL} )?off|stop reminding me",
    "on": rf"{_ON} {_ALL}|(?:(?:turn|switch) {_ALL} )?(?:back )?on",
}


def parse_setting(text: str) -> tuple[str, str] | None:
    """Read "quiet hours 10pm to 7am" or "turn off the morning reminder" as a name and the words for its value."""
    words = plain(bare_request(text))
    if _HAS_A_SUBJECT.search(words):
        return None
    if plan := re.fullmatch(THE_PLAN_AT, words):
        return "morning", plan["value"]
    for pattern, value in _SETTINGS:
        if match := re.fullmatch(pattern, words):
            parts = match.groupdict()
            return parts.get("name", "quiet"), parts.get("value", value)
    return None


def parse_switch(text: str) -> str | None:
    """Return "on" or "off" for a sentence that asks that of all reminders: "stop reminding me"."""
    words = plain(bare_request(text))
    return next((state for state, pattern in _SWITCHES.items() if re.fullmatch(pattern, words)), None)
