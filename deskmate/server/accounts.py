"""Accounts, passwords, tokens, and the brake on guessing."""

import hashlib
import math
import threading
import time
from functools import cache

import jwt
from fastapi import HTTPException
from pwdlib import PasswordHash
from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError

from deskmate.errors import InvalidInput
from deskmate.server.database import Database
from deskmate.server.tables import FailedLogin, User

TOKEN_SECONDS = 3_600
MAX_FAILURES = 5
FAILURE_SECONDS = 30
MAX_NAME = 100
MAX_PASSWORD = 1_000

_hasher = PasswordHash.recommended()
_hashing = threading.Semaphore(2)  # Each Argon2 hash takes 64 MB.


def add_user(database: Database, name: str, password: str) -> bool:
    """Create an account. Return False, changing nothing, if the name is taken."""
    if not name.strip() or len(name) > MAX_NAME or not name.isprintable():
        raise InvalidInput(f"A user name has 1 to {MAX_NAME} printable characters. Choose another.")
    if _find(database, name):
        return False
    user = User(name=name, password_hash=_hash(password))
    try:
        with database.writing() as session:
            session.add(user)
    except IntegrityError:  # Another worker was quicker.
        return False
    return True


def set_password(database: Database, name: str, password: str) -> None:
    """Change a password, which also ends the user's tokens."""
    password_hash = _hash(password)
    with database.writing() as session:
        user = session.scalar(select(User).where(User.name == name))
        if user is None:
            raise InvalidInput(f'There is no user "{name}". `users list` shows the names.')
        user.password_hash = password_hash


def user_names(database: Database) -> list[str]:
    """Return every account's name."""
    with database.reading() as session:
        return list(session.scalars(select(User.name).order_by(User.name)))


def log_in(database: Database, secret: str, name: str, password: str, address: str) -> str:
    """Return a token. Failures count per name and address, so a stranger elsewhere cannot lock a user out."""
    who = hashlib.sha256(f"{address} {name}".encode()).hexdigest()
    with _hashing:
        _refuse_if_throttled(database, who)
        user = _find(database, name)
        # An unknown name costs the same time as a wrong password, so timing does not reveal accounts.
        if not _hasher.verify(password, user.password_hash if user else _decoy_hash()) or not user:
            with database.writing() as session:
                session.execute(delete(FailedLogin).where(FailedLogin.at < time.time() - FAILURE_SECONDS))
                session.add(FailedLogin(who=who, at=time.time()))
            raise _unauthorized("Wrong user name or password.")
    claims = {"sub": user.name, "pw": _password_mark(user), "exp": int(time.time()) + TOKEN_SECONDS}
    return jwt.encode(claims, secret, "HS256")


def token_owner(database: Database, secret: str, token: str) -> int:
    """Return the id of the user whom a token names."""
    try:
        claims = jwt.decode(token, secret, ["HS256"], options={"require": ["exp", "sub"]})
    except jwt.ExpiredSignatureError:
        raise _unauthorized("The token has expired. Log in again.") from None
    except jwt.InvalidTokenError:
        raise _unauthorized("The token is not valid. Log in again.") from None
    user = _find(database, claims["sub"])
    if user is None or claims.get("pw") != _password_mark(user):
        raise _unauthorized("The password has changed. Log in again.")
    return user.id


def _refuse_if_throttled(database: Database, who: str) -> None:
    since = time.time() - FAILURE_SECONDS
    with database.reading() as session:
        recent = list(session.scalars(select(FailedLogin.at).where(FailedLogin.who == who, FailedLogin.at > since)))
    if len(recent) >= MAX_FAILURES:
        wait = math.ceil(min(recent) - since)
        raise HTTPException(429, f"Too many failed logins. Try again in {wait} s.", {"Retry-After": str(wait)})


def _find(database: Database, name: str) -> User | None:
    if not name.isprintable():
        return None
    with database.reading() as session:
        return session.scalar(select(User).where(User.name == name))


def _hash(password: str) -> str:
    if not 0 < len(password) <= MAX_PASSWORD:
        raise InvalidInput(f"A password has 1 to {MAX_PASSWORD:,} characters. Choose another.")
    return _hasher.hash(password)


@cache
def _decoy_hash() -> str:
    return _hasher.hash("decoy")


def _password_mark(user: User) -> str:
    return hashlib.sha256(user.password_hash.encode()).hexdigest()[:16]


def _unauthorized(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
