"""Step 2: the model never sees your code. It sees a declaration, which the SDK makes from the function.

Predict: which of these are in the declaration? The name, the types, the docstring, the number 500.
"""

import json

from connect import MODEL, connect, has_key
from google.genai import types

REQUEST = "Add 90 minutes of biology homework."

VAGUE = "Adds it."
PRECISE = """Add one task to the user's study list. Use it when they ask to add some work.

Args:
    title: What is to be done, such as "Biology homework".
    time: How long it takes, in hours. For half an hour, give 0.5.
"""


def add_study_task(title: str, time: float) -> str:
    if time > 500:
        return "Error: A task can take 500 hours at most."
    return f"Added {title}, {time:g} h."


for label, docstring in [("vague", VAGUE), ("precise", PRECISE)]:
    add_study_task.__doc__ = docstring  # The same as writing the docstring under `def`.
    declaration = types.FunctionDeclaration.from_callable_with_api_option(callable=add_study_task, use_json_schema=True)
    print(f"\nWith the {label} docstring, the model is sent:")
    for field, value in declaration.model_dump(exclude_none=True).items():
        print(f'  "{field}": {json.dumps(value)}')

    if has_key():
        config = types.GenerateContentConfig(
            tools=[types.Tool(function_declarations=[declaration])],
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        with connect() as client:
            response = client.models.generate_content(model=MODEL, contents=REQUEST, config=config)
        print(f"For {REQUEST!r} it gives:", [call.args for call in response.function_calls or []] or response.text)

if not has_key():
    print("\nNo model was asked: you have no key, and the scripted model cannot understand a docstring.")
    print(f"Be the model yourself. The user says {REQUEST!r} Read each declaration: is `time` 90 or 1.5?")
