"""Which reminders fall when, and what they say."""
