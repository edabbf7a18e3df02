"""Timings and load. None of it is part of CI. docs/benchmarks.md has the commands and the figures."""
