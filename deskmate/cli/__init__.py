"""The command line."""

from deskmate.cli import garbage

with garbage.collector_paused():
    from deskmate.cli.entry import main, run_request

__all__ = ["main", "run_request"]
