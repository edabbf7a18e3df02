"""Talks to the task server: logging in, requests and retries, and starting the built-in server."""

from deskmate.client.tasks import TaskClient

__all__ = ["TaskClient"]
