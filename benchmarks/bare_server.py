"""A FastAPI route that commits one row, with the driver, pool and durability of Deskmate's server."""

import os
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy import text

from deskmate.server.application import hosted_database
from deskmate.settings import Settings

INSERT = text("INSERT INTO bare_tasks (title) VALUES (:title)")


class Task(BaseModel):
    """The request."""

    title: str


def create_app() -> FastAPI:
    """Add a table to the server's database, and build the route."""
    database = hosted_database(Settings(Path(os.environ["DESKMATE_HOME"]), values=dict(os.environ)))
    with database.transaction() as connection:
        connection.execute(text("CREATE TABLE bare_tasks (title TEXT NOT NULL)"))
    app = FastAPI()

    @app.post("/tasks")
    def add(task: Task) -> JSONResponse:
        with database.transaction() as connection:
            connection.execute(INSERT, {"title": task.title})
        return JSONResponse({"title": task.title}, 201)  # A returned model would be checked in a second thread.

    return app
