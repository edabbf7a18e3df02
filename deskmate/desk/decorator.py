"""Lets a tool be imported and called like any function."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from deskmate.desk.desk import Desk, Reading, desk_is_open
from deskmate.desk.own_tools import show_call
from deskmate.desk.runner import Runner
from deskmate.errors import DeskmateError
from deskmate.toolkit import Effect, SimpleFunctionTool, ToolCall

P = ParamSpec("P")
R = TypeVar("R")

_reading = Reading()  # So that a script can read a file with one call and replace it with the next.


def tool(effect: Effect) -> Callable[[Callable[P, R]], Callable[P, R | str]]:
    """Mark a function that makes all its changes through `current_desk()`.

    At an open desk it runs as written. Called alone, it gets a desk of its own, has its arguments
    checked as a model's would be, and returns "Error: ..." instead of raising.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R | str]:
        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R | str:
            if desk_is_open():
                return function(*args, **kwargs)
            try:
                call = ToolCall(function.__name__, dict(inspect.signature(function).bind(*args, **kwargs).arguments))
                desk = Desk(show_call(call), reading=_reading)
            except (TypeError, DeskmateError) as error:
                return f"Error: {error}"
            return Runner(desk, [SimpleFunctionTool(wrapper)]).run(call).content

        vars(wrapper).update(effect=effect, through_desk=True)
        return wrapper

    return decorate
