"""Gives the steps a model: Gemini if .env has a key, and otherwise the scripted one. You need not read this file."""

import os
import sys
from contextlib import contextmanager

import httpx2
from dotenv import load_dotenv
from google import genai
from google.genai import errors, types

from deskmate.lab.scripted import KEY, ScriptedGemini

load_dotenv()

MODEL = os.getenv("GEMINI_MODEL") or "gemini-3.5-flash-lite"


def has_key() -> bool:
    return bool(os.getenv("GEMINI_API_KEY"))


@contextmanager
def connect():
    """Give a client of the real SDK, and say which model it talks to."""
    try:
        if has_key():
            print(f"[Asking {MODEL}, with your key. Its replies can differ from run to run.]")
            options = types.HttpOptions(api_version="v1beta", timeout=60_000)
            yield genai.Client(api_key=os.environ["GEMINI_API_KEY"], vertexai=False, http_options=options)
        else:
            print("[No key, so this is a scripted model, not Gemini. It follows fixed rules, and understands nothing.]")
            with ScriptedGemini() as scripted:
                os.environ["no_proxy"] = "127.0.0.1"  # It runs on this computer.
                options = types.HttpOptions(api_version="v1beta", base_url=scripted.address)
                yield genai.Client(api_key=KEY, vertexai=False, http_options=options)
    except errors.APIError as error:
        hint = "Check your change, or the key in .env." if has_key() else "Check your change to this step."
        sys.exit(f"The model refused the request (HTTP {error.code}): {error.message}\n{hint}")
    except httpx2.TransportError as error:
        sys.exit(f"The model cannot be reached: {error}\nEmpty GEMINI_API_KEY in .env to use the scripted model.")
