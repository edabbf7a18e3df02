"""Step 4: the loop, written by hand. Ask the model, run its calls, send it the results, and ask again.

Predict: how many times is the model asked, for one task? And how does it learn that 600 hours failed?
"""

from connect import MODEL, connect
from google.genai import types

tasks = []


def add_study_task(title: str, hours: float) -> str:
    """Add one task to the user's study list. `hours` is how long it takes: for 90 minutes, give 1.5."""
    if hours > 500:
        return "Error: A task can take 500 hours at most. Nothing was stored. Tell the user."
    tasks.append({"title": title, "hours": hours})
    return f"Added {title}, {hours:g} h."


TOOLS = {"add_study_task": add_study_task}
config = types.GenerateContentConfig(
    tools=list(TOOLS.values()),
    automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
)


def run(call):
    """Run one call, and wrap its result for the model."""
    try:
        result = TOOLS[call.name](**call.args)
    except (KeyError, TypeError) as error:  # A model can get a name or an argument wrong.
        result = f"Error: The call is wrong: {error}"
    print("  The model asks for:", call.name, call.args)
    print("  We run it, and send back:", result)
    return types.Part(function_response=types.FunctionResponse(id=call.id, name=call.name, response={"result": result}))


def ask(client, request):
    """Go round until the model replies in words."""
    history = [types.Content(role="user", parts=[types.Part(text=request)])]
    for number in range(1, 6):  # A limit, because a model could ask for calls for ever.
        print(f"Round {number}: we send all the messages so far, from {[message.role for message in history]}.")
        response = client.models.generate_content(model=MODEL, contents=history, config=config)
        if not response.function_calls:
            return response.text
        # Keep the model's message exactly as it came. Beside a call, Gemini puts a "thought signature":
        # its own sealed notes. If you build the message again without that, Gemini refuses it with a 400.
        history.append(response.candidates[0].content)
        history.append(types.Content(role="user", parts=[run(call) for call in response.function_calls]))
    return "(Stopped after 5 rounds.)"


with connect() as client:
    for request in ["Add 3 hours of biology homework.", "Add 600 hours of thesis writing."]:
        print("\nUser:", request)
        print("The model says:", ask(client, request))
print("\nStored:", tasks)
