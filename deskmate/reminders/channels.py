"""Where reminders go: to the phone, to the desktop, to both or nowhere. Asking costs next to nothing."""

from deskmate.settings import Settings


def phone(settings: Settings) -> str:
    """Return the address of the ntfy topic, which is a secret, or "" if phone reminders are off."""
    return settings.get("NTFY_URL").strip()


def desktop(settings: Settings) -> bool:
    """Say whether reminders are shown as the system's own notices."""
    return settings.get("DESKMATE_DESKTOP_NOTICES").strip().lower() in ("on", "yes", "true", "1")


def are_on(settings: Settings) -> bool:
    """Say whether a reminder would go anywhere."""
    return bool(phone(settings)) or desktop(settings)
