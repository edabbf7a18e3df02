"""Tools made from plain functions. The signature gives the schema, and the docstring gives the text."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

from deskmate.advice import with_tools, without_tools
from deskmate.errors import BadArgument, DeskmateError, SettingsError
from deskmate.text import shorten
from deskmate.toolkit.base import BaseTool, Effect, Media, ToolCall, ToolCallResult
from deskmate.toolkit.schemas import Schema, conform, flatten

if TYPE_CHECKING:
    from docstring_parser import Docstring
    from pydantic import BaseModel


FOR_MODEL = "\nFor the model: "
_HOW_TO_READ_ON = re.compile(r" ?(?:Call|[A-Z][^.\n]{1,80}, call) again with \w+=[^.\n]*\.")

ToolLike = BaseTool | Callable[..., Any]


class SimpleFunctionTool(BaseTool):
    """A tool whose arguments are a function's parameters."""

    def __init__(self, func: Callable[..., Any]) -> None:
        self.func = func
        self.effect = getattr(func, "effect", Effect.CHANGES)
        self.through_desk = getattr(func, "through_desk", False)
        self.is_marked = getattr(func, "marked_by_tool", None) is func
        """Whether it has `@tool` itself. A wrapper round such a function only inherits its attributes."""
        # A wrapped `@tool` asks by itself when the wrapper calls it.
        inner: Any = getattr(func, "marked_by_tool", func)
        self.previews = getattr(func, "previews", False) or (inner is not func and inner.effect is Effect.ASKS)
        # `@tool` rewrites a function's signature for the SDK, and keeps the one that was written here.
        self._written = getattr(func, "as_written", func)
        self._body = vars(func)["__wrapped__"] if self.is_marked else func

    @property
    def name(self) -> str:
        """The function's name."""
        return getattr(self.func, "__name__", "")

    @cached_property
    def docstring(self) -> "Docstring":
        """The function's docstring, in Google, NumPy or reST style, taken apart."""
        from docstring_parser import parse

        return parse(inspect.getdoc(self.func) or "")

    @cached_property
    def description(self) -> str:
        """The docstring without its arguments, whose text travels in the schema."""
        text, returns = self.docstring.description or "", self.docstring.returns
        if returns and returns.description:
            text += f" Returns: {returns.description}"
        return " ".join(text.split())

    @cached_property
    def parameters_json_schema(self) -> Schema:
        """The function's parameters, each with its text from the docstring."""
        try:
            schema = flatten(self._model.model_json_schema())
        except (NameError, TypeError, RuntimeError) as error:
            code = getattr(inspect.unwrap(self.func), "__code__", None)
            where = f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
            reason = shorten(str(error).partition("\n")[0].partition(". ")[0], 150)
            raise SettingsError(
                f"{where}{self.name} cannot be a tool: {reason}. Use types that JSON can carry."
            ) from None
        schema.pop("description", None)
        for parameter in self.docstring.params:
            if parameter.description and parameter.arg_name in schema["properties"]:
                schema["properties"][parameter.arg_name]["description"] = " ".join(parameter.description.split())
        return schema

    def checked_arguments(self, tool_call: ToolCall) -> dict[str, Any]:
        """Return the call's arguments, converted and with their defaults."""
        return self._values(tool_call).model_dump(by_alias=True, warnings=False)

    def prepare(self, tool_call: ToolCall) -> Callable[[], object]:
        """Return the function with the call's arguments, converted, or raise BadArgument."""
        return self._bind(self._body, self._values(tool_call))

    def __call__(self, tool_call: ToolCall) -> ToolCallResult:
        """Check the arguments and run the function. A failure is a result, never an exception."""
        try:
            return result_of(tool_call, self._bind(self.func, self._values(tool_call))())
        except (Exception, SystemExit) as error:
            return failure(tool_call, error)

    def _values(self, tool_call: ToolCall) -> "BaseModel":
        from pydantic import ValidationError

        try:
            return self._model.model_validate(conform(tool_call.arguments, self.parameters_json_schema), extra="forbid")
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]]
            raise BadArgument(f"Bad argument. {'; '.join(problems)}.", for_model="Correct it and call again.") from None

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return _parameters_of(self._written)

    @cached_property
    def _model(self) -> "type[BaseModel]":
        # A user's function is not kept alive by a cache, or what it wrote to an open file might never be flushed.
        return (_cached_model_of if is_built_in(self) else _model_of)(self._written, self.name)

    def _bind(self, function: Callable[..., Any], arguments: "BaseModel") -> Callable[[], object]:
        pairs = [(each, getattr(arguments, f"p{index}")) for index, each in enumerate(self._parameters)]
        positional = [value for each, value in pairs if each.kind is each.POSITIONAL_ONLY]
        return partial(function, *positional, **{each.name: value for each, value in pairs[len(positional) :]})


class PydanticFunctionTool(SimpleFunctionTool):
    """A tool for a function of one pydantic model, whose fields are the arguments."""

    def __init__(self, func: Callable[..., Any]) -> None:
        from pydantic import BaseModel

        super().__init__(func)
        hints = [get_type_hints(self._written).get(each.name) for each in self._parameters]
        if len(hints) != 1 or not inspect.isclass(hints[0]) or not issubclass(hints[0], BaseModel):
            raise TypeError(f"{self.name} must take exactly one parameter, annotated with a pydantic model.")
        self._model = hints[0]

    def _bind(self, function: Callable[..., Any], arguments: "BaseModel") -> Callable[[], object]:
        return partial(function, arguments)


def _parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def _model_of(function: Callable[..., Any], name: str) -> "type[BaseModel]":
    from pydantic import Field, create_model

    hints = get_type_hints(function, include_extras=True)
    # Aliases let a parameter have any name, even one that pydantic keeps for itself, such as "json".
    fields: dict[str, Any] = {
        f"p{index}": (
            Annotated[hints.get(each.name, Any), Field(alias=each.name)],
            ... if each.default is each.empty else each.default,
        )
        for index, each in enumerate(_parameters_of(function))
    }
    return create_model(name, **fields)


_cached_model_of = cache(_model_of)  # Building one takes milliseconds, and each assistant has every tool.


def as_tool(candidate: ToolLike) -> BaseTool:
    """Return a tool as it is, and a plain function as a tool."""
    return candidate if isinstance(candidate, BaseTool) else SimpleFunctionTool(candidate)


def is_built_in(tool: BaseTool) -> bool:
    """Whether a tool comes with Deskmate. A user's wrapper round one does not."""
    return (
        isinstance(tool, SimpleFunctionTool)
        and tool.is_marked
        and str(tool.func.__module__).startswith("deskmate.tools.")
    )


def replaced_built_ins(candidates: Iterable[ToolLike]) -> list[str]:
    """Return the names of the built-in tools that `as_tools` leaves out for a user's own."""
    tools = [as_tool(candidate) for candidate in dict.fromkeys(candidates)]
    own = {tool.name for tool in tools if not is_built_in(tool)}
    return [tool.name for tool in tools if is_built_in(tool) and tool.name in own]


def as_tools(candidates: Iterable[ToolLike]) -> list[BaseTool]:
    """Wrap the plain functions, and check that every provider will accept the names.

    A user's tool takes the place of the built-in one of its name.
    """
    tools: dict[str, BaseTool] = {}
    for candidate in dict.fromkeys(candidates):
        tool = as_tool(candidate)
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", tool.name):
            raise SettingsError(
                f"{candidate!r} cannot be a tool. It needs a name of up to 64 ASCII letters and digits."
            )
        if tool.name not in tools or is_built_in(tools[tool.name]):
            tools[tool.name] = tool
        elif not is_built_in(tool):
            raise SettingsError(f"Two tools are called {tool.name}. Rename one of them.")
    return list(tools.values())


def result_of(tool_call: ToolCall, value: object) -> ToolCallResult:
    """Return what a tool's return value tells the model."""
    if inspect.iscoroutine(value):
        import asyncio

        value = asyncio.run(value)
    if isinstance(value, ToolCallResult):
        return value
    if isinstance(value, Media):
        return ToolCallResult(tool_call.id_, value.caption, media=value)
    text = value if isinstance(value, str) else _as_text(value)
    return ToolCallResult(tool_call.id_, text, error=text.startswith("Error:"))


def failure(tool_call: ToolCall, error: BaseException) -> ToolCallResult:
    """Return the result that tells the model about an exception."""
    if not isinstance(error, DeskmateError):
        return ToolCallResult(tool_call.id_, f"Error: {type(error).__name__}: {error}", error=True)
    hints = with_tools(error.for_model, error.advice)
    content = f"Error: {error.problem}{hints and FOR_MODEL + hints}"
    return ToolCallResult(tool_call.id_, content, True, isinstance(error, BadArgument), advice=error.advice)


def failure_for_people(result: ToolCallResult) -> str:
    """Return a failed call's message, without what is only for the model."""
    return str(result.content).removeprefix("Error: ").partition(FOR_MODEL)[0]


def result_for_people(result: ToolCallResult) -> str:
    """Return what any call gave, without the next steps that are only for the model."""
    return _HOW_TO_READ_ON.sub("", without_tools(failure_for_people(result)))


def _as_text(value: object) -> str:
    from pydantic_core import to_json, to_jsonable_python

    if value is None:
        return "Done."
    plain = to_jsonable_python(value, fallback=str, bytes_mode="base64")
    return plain if isinstance(plain, str) else to_json(plain).decode()


def load_tool_file(path: Path) -> list[ToolLike]:
    """Run the file, and return the public functions that it defines and the tool objects that it makes."""
    module = ModuleType(f"deskmate_user_tools_{len(sys.modules)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses and pydantic look their module up here.
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line, reason = (error.lineno, error.msg) if isinstance(error, SyntaxError) and not lines else (None, error)
        where = f"{path}, line {line or lines[-1]}" if line or lines else str(path)
        raise SettingsError(f"{where}: {type(error).__name__}: {reason}. Mend the file, or move it away.") from None
    public = [value for name, value in vars(module).items() if not name.startswith("_")]
    objects = [value for value in public if isinstance(value, BaseTool)]
    wrapped = [getattr(tool, "func", None) for tool in objects]
    functions = [
        value
        for value in public
        if inspect.isfunction(inspect.unwrap(value) if callable(value) else None)
        and value.__module__ == module.__name__
        and value not in wrapped
    ]
    return [*functions, *objects]
