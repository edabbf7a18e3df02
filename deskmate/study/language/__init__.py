"""Reads what people type: dates, durations, repeats, and whole lines for quick add."""
