"""One wire protocol for each model service. Nothing here knows about tasks or files."""

import re
from importlib import import_module

from deskmate.advice import Advice
from deskmate.agent.models.base import Provider
from deskmate.errors import SettingsError
from deskmate.settings import Settings

PROVIDERS = ("gemini", "ollama", "openai")

SET_UP_WITH = {
    "gemini": "GEMINI_API_KEY (free at https://aistudio.google.com/apikey)",
    "ollama": "OLLAMA_MODEL (after `ollama pull qwen3.5:0.8b`, say)",
    "openai": "OPENAI_API_KEY, or OPENAI_BASE_URL and OPENAI_MODEL",
}

GEMINI_TERMS = (
    "On the free tier, Google may use what you send, files included, to improve its products. Its terms ask for users "
    "of 18 or over, and restrict unpaid use in the EEA, the UK and Switzerland: https://ai.google.dev/gemini-api/terms"
)


def is_set_up(name: str, settings: Settings) -> bool:
    """Whether the settings hold what this provider needs. Nothing is probed."""
    if name == "gemini":
        return bool(settings.get("GEMINI_API_KEY") or settings.get("GOOGLE_API_KEY"))
    if name == "ollama":
        return bool(settings.get("OLLAMA_MODEL"))
    return bool(settings.get("OPENAI_API_KEY") or settings.get("OPENAI_BASE_URL"))


def choose_provider(settings: Settings, name: str = "", model: str = "") -> Provider | None:
    """Return the provider that is named, else the first that is set up, else None."""
    name = (name or settings.get("DESKMATE_PROVIDER")).strip().lower()
    name = name or next((each for each in PROVIDERS if is_set_up(each, settings)), "")
    if not name:
        return None
    if name not in PROVIDERS:
        raise SettingsError(f'There is no provider "{name}". Choose one of: {", ".join(PROVIDERS)}.')
    if not is_set_up(name, settings) and not (name == "ollama" and model):
        raise SettingsError(f"{name} is not set up.", Advice("set up model", settings.file, f"{SET_UP_WITH[name]}."))
    provider = _load(name, settings, model)
    if is_small_model(provider, settings):
        from deskmate.agent.small_model.step import SmallModel

        return SmallModel(provider)
    return provider


def _load(name: str, settings: Settings, model: str) -> Provider:
    # An SDK takes a second to import, so only the chosen one is loaded.
    if name == "gemini":
        from deskmate.agent.models.gemini import Gemini

        return Gemini(settings, model)
    if name == "ollama":
        from deskmate.agent.models.ollama import Ollama

        return Ollama(settings, model)
    from deskmate.agent.models.openai import OpenAI

    return OpenAI(settings, model)


def load_sdk(provider: Provider) -> None:
    """Import now what the provider's first answer would have to wait for."""
    if provider.name == "gemini":
        import_module("google.genai")


def is_small_model(provider: Provider, settings: Settings) -> bool:
    """Go by DESKMATE_MODEL_SIZE, or else by the model's name: "qwen3.5:0.8b" and "smollm2" are small."""
    size, name = settings.get("DESKMATE_MODEL_SIZE").lower(), provider.model.lower()
    if size not in ("", "small", "large"):
        raise SettingsError(
            "The model's size is unclear.",
            Advice("change setting", "DESKMATE_MODEL_SIZE", "small or large, or remove it"),
        )
    stated = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])\b", name)
    by_name = float(stated[1]) <= 3 or stated[2] == "m" if stated else "smol" in name or "tiny" in name
    return size == "small" if size else by_name
