"""The real task server, on loopback and with a database that is thrown away, for one scene of the check."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from sqlalchemy import select
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from deskmate.server import accounts, store
from deskmate.server.application import create_app
from deskmate.server.database import Database
from deskmate.server.schemas import Filters
from deskmate.server.tables import User


class PracticeServer:
    """Has one account, and notes the tokens that it is sent. With a `refusal`, each new task gets that as a 400."""

    def __init__(self, database: Database, username: str, refusal: str = "") -> None:
        self.username, self.password = username, f"pw-{secrets.token_hex(8)}"
        self.tokens: set[str] = set()
        self._database, self._refusal = database, refusal
        self._app = create_app(database, secrets.token_hex(32))
        accounts.add_user(database, username, self.password)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = Headers(scope=scope).get("authorization", "").partition(" ")[2]
        if token.count(".") == 2:
            self.tokens.add(token)
        is_refused = self._refusal and token and scope["method"] == "POST" and scope["path"].startswith("/tasks")
        app = JSONResponse({"detail": self._refusal}, 400) if is_refused else self._app
        await app(scope, receive, send)

    @contextmanager
    def serving(self) -> Iterator[int]:
        """Answer on a free port, and give its number."""
        server = uvicorn.Server(uvicorn.Config(self, log_config=None, log_level="critical", ws="none", lifespan="off"))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            try:
                yield listener.getsockname()[1]
            finally:
                server.should_exit = True
                thread.join(5)

    def tasks(self) -> list[dict[str, Any]]:
        """Return what the account has stored."""
        with self._database.reading() as session:
            owner = session.scalars(select(User.id).where(User.name == self.username)).one()
        tasks, _ = store.find(self._database, owner, Filters.model_validate({}))
        return [{name: task[name] for name in ("id", "title", "hours")} for task in tasks]
