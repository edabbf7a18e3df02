"""Reminders: what the user has asked for, and how it reaches the phone and the desktop."""
