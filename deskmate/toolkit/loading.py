"""Loads a user's own tools from a Python file."""

import inspect
import sys
import traceback
from pathlib import Path
from types import ModuleType

from deskmate.errors import SettingsError
from deskmate.toolkit.base import BaseTool
from deskmate.toolkit.functions import ToolLike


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
