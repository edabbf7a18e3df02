"""`@tool`, which lets one function be called by the SDK, by another tool, or by any script."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from deskmate.desk.desk import Desk, Reading, current
from deskmate.desk.runner import Runner
from deskmate.errors import DeskmateError
from deskmate.toolkit import BaseTool, Effect, SimpleFunctionTool, ToolCall
from deskmate.toolkit.signatures import declare, parameters_in

P = ParamSpec("P")
R = TypeVar("R")

_reading = Reading()  # So that a script can read a file with one call and replace it with the next.


def tool(effect: Effect, *, previews: bool = False) -> Callable[[Callable[P, R]], Callable[P, R | str]]:
    """Mark a function that makes all its changes through `current_desk()`.

    Called by google-genai or alone, it has its arguments checked, gets a desk, and returns "Error: ..." instead
    of raising. Called at an open desk, as by another tool, it runs as written.

    With Effect.ASKS the user approves each call before it runs, unless the tool `previews`: then each of its
    changes carries a question of its own, with a diff or a list.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R | str]:
        signature = inspect.signature(function)

        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R | str:
            try:
                call = ToolCall(function.__name__, dict(signature.bind_partial(*args).arguments) | kwargs)
                desk = current.get()
            except (TypeError, DeskmateError) as error:
                return f"Error: {error}"
            if not isinstance(desk, Desk):
                return desk(call) if desk else _run_alone(SimpleFunctionTool(wrapper), call)
            if vars(wrapper)["effect"] is Effect.ASKS and not previews:
                return desk.ask_first(call, lambda: function(*args, **kwargs))
            return function(*args, **kwargs)

        asks_already = getattr(function, "effect", None) is Effect.ASKS
        vars(wrapper).update(
            effect=Effect.ASKS if asks_already else effect,
            through_desk=True,
            as_written=getattr(function, "as_written", function),
            marked_by_tool=wrapper,
        )
        declare(wrapper, SimpleFunctionTool(wrapper), signature.parameters.values())
        return wrapper

    return decorate


def for_the_sdk(tool: BaseTool) -> Callable[..., Any]:
    """Return the function to put in `GenerateContentConfig(tools=...)`.

    One with `@tool` goes as it is. Any other gets a wrapper that hands its calls to the turn in the same way.
    """
    function: Any = getattr(tool, "func", None)
    if type(tool) is SimpleFunctionTool and getattr(function, "marked_by_tool", None) is function:
        return tool.func

    def wrapper(**arguments: Any) -> str:
        run = current.get()
        call = ToolCall(tool.name, arguments)
        return run(call) if callable(run) else _run_alone(tool, call)

    if type(tool) is SimpleFunctionTool:
        wraps(function)(wrapper)
    else:
        wrapper.__doc__ = tool.description
    wrapper.__name__ = tool.name
    declare(wrapper, tool, parameters_in(tool.parameters_json_schema))
    return wrapper


def _run_alone(tool: BaseTool, call: ToolCall) -> str:
    try:
        desk = Desk(str(call), reading=_reading)
    except DeskmateError as error:
        return f"Error: {error}"
    # A script may call tools from many threads, and each such call is a turn of its own.
    return Runner(desk, [tool], share=False).run(call).content
