"""A released name for `deskmate.study.language.deadlines`."""

from deskmate.study.language.deadlines import parse_deadline

__all__ = ["parse_deadline"]
