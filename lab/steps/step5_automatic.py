"""Step 5: automatic calling. The SDK runs the loop of step 4 for you.

Predict: the task does get stored this time. What is in `response.function_calls` afterwards?
"""

from connect import MODEL, connect
from google.genai import types

REQUEST = "Add 3 hours of biology homework."
tasks = []


def add_study_task(title: str, hours: float) -> str:
    """Add one task to the user's study list. `hours` is how long it takes: for 90 minutes, give 1.5."""
    print(f"  The SDK runs add_study_task({title!r}, {hours!r})")
    tasks.append({"title": title, "hours": hours})
    return f"Added {title}, {hours:g} h."


with connect() as client:
    print("User:", REQUEST)
    chat = client.chats.create(model=MODEL, config=types.GenerateContentConfig(tools=[add_study_task]))
    response = chat.send_message(REQUEST)

print("The model says:", response.text)
print("response.function_calls:", response.function_calls)
print("Stored:", tasks)

print("\nThe history shows the same loop as in step 4:")
for message in chat.get_history():
    for part in message.parts or []:
        if part.function_call:
            print(f"  {message.role}: call {part.function_call.name} {part.function_call.args}")
        elif part.function_response:
            print(f"  {message.role}: result {part.function_response.response}")
        elif part.text:
            print(f"  {message.role}: text {part.text!r}")
