"""The rules that Gemini holds a conversation to, so that a loop which it would refuse fails in practice too."""

from base64 import b64encode

from deskmate.lab.wire import Json, Request, calls_in, either, responses_in

SIGNATURE = b64encode(b"A scripted signature.").decode()
"""It has no padding and no sign that the two kinds of base64 spell differently, so it can be compared as text."""
_PLACEHOLDER = "skip_thought_signature_validator"  # Gemini accepts it on the calls of another model.
_ACCEPTED = (SIGNATURE, _PLACEHOLDER, b64encode(_PLACEHOLDER.encode()).decode())
_KEEP = "Put the model's message, response.candidates[0].content, in the history exactly as it came."


def broken_rule(request: Request) -> str:
    """Return why Gemini would answer this request with a 400, or ""."""
    turns = request.turns
    if not turns:
        return "The request has no message. Send the user's words."
    if calls_in(turns[0][1]):
        return "The history starts with a function call. A model has no memory, so send the user's request again too."
    asked: list[Json] = []
    unsigned = False
    for role, parts in turns:
        answered = responses_in(parts)
        if problem := _unpaired(asked, answered):
            return problem
        if answered and not responses_in(parts[-1:]):
            return "A part follows the function responses in their message. Put any text before them."
        asked = calls_in(parts)
        if asked and role != "model":
            return f'A function call is in a message whose role is not "model". {_KEEP}'
        if asked:
            first = next(part for part in parts if calls_in([part]))
            unsigned |= either(first, "thoughtSignature", "thought_signature") not in _ACCEPTED
        elif role != "model" and not answered:
            unsigned = False  # Only the calls since the user last spoke need their signatures.
    if turns[-1][0] == "model":
        return "The history ends with the model's message. Add the function's result, or the user's next words."
    return f"A function call came back without its thought signature. {_KEEP}" if unsigned else ""


def _unpaired(asked: list[Json], answered: list[Json]) -> str:
    if answered and not asked:
        return f"A function response has no call before it. {_KEEP}"
    if sorted(call["name"] for call in asked) != sorted(answer.get("name", "") for answer in answered):
        return "Each function call needs one function response with its name, all in the very next message."
    if not all(isinstance(answer.get("response"), dict) for answer in answered):
        return 'A function\'s response must be an object, such as {"result": "Added."}.'
    return ""
