"""Tells Gemini's errors apart: which to wait out, and what the user can do about the others."""

import json
import re
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from google.genai.errors import APIError

from deskmate.errors import ModelUnavailable
from deskmate.providers.dialogue import Transient, quota_spent
from deskmate.settings import local_now
from deskmate.study.task import show_due
from deskmate.text import shorten


def explain(error: APIError, model: str) -> Exception:
    """Return Transient for an error that may pass, and ModelUnavailable for any other."""
    details, reason = json.dumps(error.details, default=str), shorten(str(error.message or ""), 300)
    if error.code == 429:
        if re.search(r"limit: 0\b", details):
            return quota_spent(f"This key has no quota for {model}.", "That does not reset: choose another --model.")
        if "PerDay" in details:
            return quota_spent(
                f"Today's Gemini quota for {model} is spent.",
                f"It resets at midnight Pacific time, which is {show_due(_next_reset())} for you.",
            )
        delay = re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"', details)
        return Transient("Gemini's per-minute limit is reached (HTTP 429)", float(delay[1]) if delay else 10)
    if error.code >= 500 or error.code == 408:
        return Transient(f"Gemini is unavailable (HTTP {error.code})")
    if error.code == 401 or "API_KEY_INVALID" in details:
        return ModelUnavailable(
            "Gemini does not accept the API key. Check GEMINI_API_KEY, or make one at https://aistudio.google.com/apikey."
        )
    if error.code == 404:
        return ModelUnavailable(
            f"Gemini has no model {model}; it may be retired. Remove GEMINI_MODEL and --model, or name a current one."
        )
    if error.code in (402, 403) or error.status == "FAILED_PRECONDITION":
        return ModelUnavailable(
            f"Gemini refused (HTTP {error.code}): {reason} Check the key's region, billing and permissions."
        )
    return ModelUnavailable(f"Gemini refused the request (HTTP {error.code}): {reason} Try a new conversation.")


def _next_reset() -> datetime:
    now, pacific = local_now(), ZoneInfo("America/Los_Angeles")
    return datetime.combine(now.astimezone(pacific).date() + timedelta(1), time(), pacific).astimezone(now.tzinfo)
