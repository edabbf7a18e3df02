"""Step 3: the model cannot run anything. It can only ask for a call.

Predict: the model is told about add_study_task, and the user asks for a task. How many tasks are stored at the end?
"""

from connect import MODEL, connect
from google.genai import types

REQUEST = "Add 3 hours of biology homework."
tasks = []


def add_study_task(title: str, hours: float) -> str:
    """Add one task to the user's study list. `hours` is how long it takes: for 90 minutes, give 1.5."""
    tasks.append({"title": title, "hours": hours})
    return f"Added {title}, {hours:g} h."


config = types.GenerateContentConfig(
    tools=[add_study_task],
    automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),  # The SDK runs nothing.
)

with connect() as client:
    print("User:", REQUEST)
    response = client.models.generate_content(model=MODEL, contents=REQUEST, config=config)

print("The model's whole message:", response.candidates[0].content.model_dump_json(indent=2, exclude_none=True))
for call in response.function_calls or []:
    print("The model asks for:", call.name, call.args)
if not response.function_calls:
    print("The model asks for no call. It says:", response.text)
print("Stored:", tasks)
