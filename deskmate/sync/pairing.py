"""Sets up a phone: a topic that nobody can guess, a server that takes it, and how to subscribe to it."""

import secrets
from urllib.parse import urlsplit

from deskmate.client.network import LOOPBACK
from deskmate.errors import SettingsError
from deskmate.settings import Settings

PUBLIC_SERVER = "https://ntfy.sh"

_EASY_TO_TYPE = "abcdefghjkmnpqrstuvwxyz23456789"
_TOPIC_LENGTH = 24


def server_address(settings: Settings, typed: str) -> str:
    """Return a server's address as typed, in full. With no scheme it is https, unless it is on this machine."""
    text = typed.strip()
    is_local = text.startswith(LOOPBACK)
    address = text if "://" in text else f"{'http' if is_local else 'https'}://{text}"
    try:
        if "?" not in address and "#" not in address and "'" not in address and address.isprintable():
            return Settings(settings.home, values={"server": address}).address("server")
    except SettingsError:
        pass
    raise SettingsError("Give the server's address, such as https://ntfy.example.org, with no topic or password in it.")


def new_topic(server: str) -> str:
    """Return the address of a new topic. Its name is its only password."""
    return f"{server}/deskmate-{''.join(secrets.choice(_EASY_TO_TYPE) for _ in range(_TOPIC_LENGTH))}"


def server_of(topic: str) -> str:
    """Return the address of a topic's server, which is no secret."""
    return topic.rstrip("/").rpartition("/")[0]


def privacy(server: str) -> str:
    """Say what a server gets to see."""
    unencrypted = server.startswith("http://") and urlsplit(server).hostname not in LOOPBACK
    return (
        f"The titles and deadlines of your tasks will pass through {server}{', unencrypted' if unencrypted else ''}. "
        "Whoever runs it, or learns the topic's name, can read them."
    )


def instructions(topic: str) -> list[str]:
    """Say in words how to subscribe. These lines hold the secret."""
    server, _, name = topic.rstrip("/").rpartition("/")
    return [
        "Install the ntfy app on your phone, tap +, and subscribe to this topic. The QR code holds the same address.",
        f"  Server: {server}",
        f"  Topic:  {name}",
    ]


def qr_code(topic: str) -> list[list[bool]]:
    """Return the rows of a QR code with its light border. True is dark."""
    import segno

    return [list(map(bool, row)) for row in segno.make_qr(topic).matrix_iter()]
