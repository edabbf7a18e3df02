"""Finds the moments that a sentence mentions among its other words, and what those words make of each."""

import re
from dataclasses import dataclass

from deskmate.language.deadlines import FIELDS
from deskmate.language.rules import match
from deskmate.language.sentence import A_DAY, A_TIME, Sentence
from deskmate.language.tokens import Token
from deskmate.language.words import LIKELY, SURE, WEAK

_OPENS = f"{A_DAY}|{A_TIME}|PART|SOON|STAMP"
_LEAD = "role=due|starting|is? :? link=on|at|by|before|until|from|for|in|over? about?"
_NEXT_PART = ",|--|-? due? on|at|by|before|from|of|in|for? about? the?"
_NAMES_A_THING = "the|a|of|about|since|after|last|not|my|black|good|cyber|palm|easter|ash|bloody|super|usa|i|we|-|/"
_GOES_ON = (
    "in|at|on|to|for|with|about|re|and|then|from|before|after|via|or|if|so|please|room|due|by|until|starting|period"
    f"|block|as|called|named|titled|i|i'm|we|that|because|when|is|TAG|NUMBER|BIG|YEAR|EVERY|LENGTH|VAGUE|{_OPENS}"
)
_IS_NUMBERED = "LABEL|grade|got|score|scored"


@dataclass(frozen=True)
class Mention:
    """Phrases in a row that name one moment, with the words that lead up to them."""

    start: int
    end: int
    role: str
    """What those words make of it: "due", "by", "until", "starting", "from", "for", or nothing."""
    phrases: dict[str, Token]
    """By what each gives: "day", "time", "part" or "length"."""

    @property
    def sure(self) -> int:
        """How surely it is about time. Two likely phrases, as in "sun at 5", are sure."""
        return min(SURE, sum(token.sure for token in self.phrases.values()))

    @property
    def has_a_day(self) -> bool:
        """Whether it says which day, as "in 2 hours" does too."""
        return any(token.is_a(f"{A_DAY}|SOON|STAMP") for token in self.phrases.values())


def mentions_in(sentence: Sentence) -> list[Mention]:
    """Return every mention, in order, whether or not it is really about time."""
    found: list[Mention] = []
    for lead in sentence.find(f"{_LEAD} first={_OPENS}"):
        if found and lead.end <= found[-1].end:
            continue
        first, start = lead.named["first"], max(lead.start, found[-1].end if found else 0)
        words = [token.word for token in sentence.tokens[start : lead.end - 1]]
        start += words[:1] in ([":"], ["about"]) and first.kind != "CLOCK"
        start += words[:1] == ["in"] and first.kind != "PERIOD"  # As in "hand it in tomorrow".
        roles = [word for word in words if word in ("due", "starting", "by", "before", "until", "from", "for")]
        phrases, end = {FIELDS[first.kind]: first}, lead.end
        # A weak phrase needs a word before it. So "Twelfth Night tomorrow" keeps its night.
        is_led = start < lead.end - 1 or sentence[start - 1].kind == "TAKEN"
        while (first.sure > WEAK or is_led) and (more := _next_part(sentence, end, phrases)):
            phrases[FIELDS[sentence[more - 1].kind]], end = sentence[more - 1], more
        role = roles[0].replace("before", "by") if roles else ""
        found.append(Mention(start, end, "" if role == "from" and first.kind == "HOURS" else role, phrases))
    return found


def _next_part(sentence: Sentence, place: int, phrases: dict[str, Token]) -> int:
    """Return the end of a phrase that says more about the same moment, or 0."""
    found = match(f"{_NEXT_PART} next={_OPENS}|LENGTH", sentence.tokens, place)
    if not found or FIELDS[(token := found.named["next"]).kind] in phrases or sentence[found.end].is_a("'s"):
        return 0
    if token.kind == "LENGTH":
        is_a_slot = sentence[found.end - 2].is_a("for") and "time" in phrases and phrases["time"].kind == "CLOCK"
        return found.end if is_a_slot and is_short(token) else 0
    if token.is_a("SOON|STAMP") or any(each.is_a("SOON|STAMP") for each in phrases.values()):
        return 0
    return found.end if token.sure > WEAK or token.kind == "PART" or ends_well(sentence, found.end) else 0


def is_short(token: Token) -> bool:
    """Whether it is a length in hours or minutes."""
    return bool(token.kind == "LENGTH" and token.value and token.value.is_short)


def ends_well(sentence: Sentence, end: int) -> bool:
    """Whether what follows could follow a time, and is no noun that the time would describe."""
    return sentence.is_a_break(end) or sentence[end].is_a(_GOES_ON)


def stands_apart(sentence: Sentence, mention: Mention) -> bool:
    """Whether a mention says when, and is not part of a name, as in "Black Friday sales"."""
    before, first, after = sentence[mention.start - 1], sentence[mention.start], sentence[mention.end]
    is_closed, day = ends_well(sentence, mention.end), mention.phrases.get("day")
    if after.is_a("'s") or (after.is_a("-|/") and sentence[mention.end + 1].kind == "WORD"):
        return False
    if mention.role == "due" or (mention.role in ("by", "until") and mention.sure > WEAK):
        # In "can't reply until March 3" the day is no deadline.
        waits = re.search(r"(?i)\b(not|cannot|\w+n['’]t|wait|away|closed)\b( \S+){0,3} $", sentence.text[: first.start])
        return not (mention.role == "until" and waits)
    if mention.sure == WEAK:  # "By Christmas" and "by 5" are times, but "by 2.5" and "by May Swenson" are none.
        return mention.role == "by" and is_closed and not any("." in each.word for each in mention.phrases.values())
    is_bare = first in mention.phrases.values()  # No word such as "on" leads up to it.
    if is_bare and before.is_a(_NAMES_A_THING) and first.kind != "SOON":
        return before.is_a("-") and sentence[mention.start - 2].kind != "WORD"
    if day and day.kind == "DAY" and day.value and day.value.year < sentence.now.year - 1:
        return False  # "Essay on 6 June 1944"
    if day and re.search("later|after", day.word) and sentence.text[day.start : day.end].istitle():
        return False  # "28 Days Later"
    if mention.role == "from":
        return is_closed and not before.is_a("notes|slides|lecture|lectures|recording|feedback|email|data|class")
    if mention.sure == LIKELY:
        return is_closed and not (before.is_a(_IS_NUMBERED) and first.word[0].isdigit())
    if is_closed or mention.role == "starting" or "time" in mention.phrases or (day and day.is_a("today|tomorrow")):
        return True
    is_a_name = sentence.text[after.start].isupper() and not (day and re.search(r"\d", day.word))
    return sentence.is_a_break(mention.start - 1) and not is_a_name


def is_half_a_moment(sentence: Sentence, mention: Mention) -> bool:
    """Whether what is left over beside a mention belongs to it, as in "friday or monday" and "monday 9"."""
    for place, _ in sentence.left_over():
        is_after = place >= mention.end
        between = sentence.tokens[mention.end : place] if is_after else sentence.tokens[place + 1 : mention.start]
        is_joined = len(between) <= 2 and all(token.is_a("or|and|at|-") for token in between)
        token = sentence[place]
        could_belong = token.sure > WEAK or (is_after and sentence.is_a_break(place + 1))
        is_set_off = not is_after and mention.role in ("due", "by")
        if is_joined and could_belong and not is_set_off and not token.is_a("VAGUE|EVERY") and not is_short(token):
            return True
    return False
