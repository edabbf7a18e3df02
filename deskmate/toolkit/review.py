"""Finds what would make a model misuse a tool: `tools --check`."""

from deskmate.toolkit.base import BaseTool
from deskmate.toolkit.schemas import flatten

MIN_WORDS = 5


def weaknesses(tool: BaseTool) -> list[str]:
    """Return each gap in the tool's description and arguments, with the way to close it."""
    found = []
    informative = set(tool.description.lower().replace(".", " ").split()) - set(tool.name.lower().split("_"))
    if not tool.description.strip():
        found.append("has no docstring. Say what it does and when to use it.")
    elif len(informative) < MIN_WORDS:
        found.append("has a vague docstring. Say what it does, when to use it and what comes back.")
    for name, schema in flatten(tool.parameters_json_schema).get("properties", {}).items():
        if not schema.get("description"):
            found.append(f"does not document `{name}`. Add it under Args:, with an example.")
        if not schema.keys() & {"type", "anyOf", "enum"}:
            found.append(f"gives `{name}` no type. Annotate it, as in `{name}: str`.")
    return found
