"""The same turn in Pydantic AI."""

import os

from pydantic_ai import Agent
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider


def add_study_task(title: str, hours: float) -> str:
    """Add a study task."""
    return f"Added {title}, {hours} h"


provider = GoogleProvider(api_key=os.environ["GEMINI_API_KEY"], base_url=os.environ["GOOGLE_GEMINI_BASE_URL"])
agent = Agent(GoogleModel("scripted", provider=provider), tools=[add_study_task])
print(agent.run_sync("Add 3 hours of biology homework").output)
