"""What a tool does to the world, which decides when Deskmate lets it run."""

from enum import Enum
from typing import TypeVar

T = TypeVar("T")


class Effect(Enum):
    """A tool's effect. One that declares none counts as CHANGES."""

    READS = "only reads"
    ADDS = "only adds"
    CHANGES = "may change things"
    ASKS = "asks first"


def read_only(function: T) -> T:
    """Declare that a tool changes nothing. It then runs in a dry run too, and may be repeated."""
    vars(function)["effect"] = Effect.READS
    return function


def needs_approval(function: T) -> T:
    """Declare that the user must approve each call of a tool."""
    vars(function)["effect"] = Effect.ASKS
    return function
