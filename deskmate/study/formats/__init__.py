"""Readers and writers for lists of tasks: calendars, tables, checklists and Deskmate's own JSON."""
