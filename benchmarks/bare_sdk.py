"""The yardstick: one turn of google-genai with one tool, and nothing else."""

from google import genai
from google.genai import types


def add_study_task(title: str, hours: float) -> str:
    """Add a study task."""
    return f"Added {title}, {hours} h"


client = genai.Client(http_options=types.HttpOptions(api_version="v1beta"))
chat = client.chats.create(model="scripted", config=types.GenerateContentConfig(tools=[add_study_task]))
print(chat.send_message("Add 3 hours of biology homework").text)
