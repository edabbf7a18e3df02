"""Turns Python functions into tools for any model. docs/toolkit.md is the guide."""

from deskmate.toolkit.base import BaseTool, Media, ToolCall, ToolCallResult
from deskmate.toolkit.effects import Effect, needs_approval, read_only
from deskmate.toolkit.formats import definition
from deskmate.toolkit.functions import PydanticFunctionTool, SimpleFunctionTool, ToolLike, as_tools

__all__ = [
    "BaseTool",
    "Effect",
    "Media",
    "PydanticFunctionTool",
    "SimpleFunctionTool",
    "ToolCall",
    "ToolCallResult",
    "ToolLike",
    "as_tools",
    "definition",
    "needs_approval",
    "read_only",
]
