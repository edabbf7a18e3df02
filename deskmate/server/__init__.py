"""The task server. `uvicorn deskmate.server:app` runs it with the settings in the environment."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI


@cache
def _app() -> "FastAPI":
    from deskmate.server.application import hosted_app
    from deskmate.settings import load_settings

    return hosted_app(load_settings())


def __getattr__(name: str) -> "FastAPI":
    # `app` is built when it is asked for, so that importing the package opens no database.
    if name != "app":
        raise AttributeError(name)
    return _app()
