"""Evaluates arithmetic without `eval`, and without ever starting a sum that cannot finish."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable
from typing import Any

from simpleeval import InvalidExpression, SimpleEval

from deskmate.errors import BadArgument
from deskmate.text import shorten

MAX_LENGTH = 1_000
MAX_DIGITS = 4_000
MAX_FACTORIAL = 1_000
_MAX_BITS = 100_000
"""A product on the way to a result may be longer than the result, but not without end."""


def _power(base: float, exponent: float) -> Any:
    if abs(base) > 1 and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise OverflowError
    return base**exponent


def _bounded(function: Callable[..., int]) -> Callable[..., int]:
    def checked(*numbers: int) -> int:
        factors = min(numbers)
        if factors > MAX_FACTORIAL:
            raise OverflowError
        if 0 < factors == numbers[-1]:
            _power(numbers[0] // factors, factors)  # The result is at least this, so it overflows first.
        return function(*numbers)

    return checked


def _multiply(one: float, other: float) -> float:
    product = one * other
    if isinstance(product, int) and product.bit_length() > _MAX_BITS:
        raise OverflowError
    return product


def _round(number: float, digits: int = 0) -> float:
    return round(number, max(-MAX_DIGITS, min(digits, MAX_DIGITS)))


_MATH = (
    "sqrt cbrt exp log log2 log10 floor ceil gcd hypot sin cos tan asin acos atan atan2 sinh cosh tanh degrees radians"
)
_FUNCTIONS = (
    {name: getattr(math, name) for name in _MATH.split()}
    | {name: _bounded(getattr(math, name)) for name in ("factorial", "comb", "perm")}
    | {"ln": math.log, "abs": abs, "min": min, "max": max, "round": _round, "pow": _power}
)
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: _multiply,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SIGNS = str.maketrans({"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "π": "pi", "²": "**2", "³": "**3"})


def evaluate(expression: str) -> str:
    """Return the value of an expression, as text."""
    text = re.sub(r"(?<![\w.])math\.", "", expression.strip().translate(_SIGNS))
    evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, {"pi": math.pi, "e": math.e, "tau": math.tau})
    try:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"it is over {MAX_LENGTH:,} characters")
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) or (
                isinstance(node, ast.Constant) and type(node.value) not in (int, float)
            ):
                raise ValueError("only numbers, operators and functions are allowed")
        value = evaluator.eval(text, tree.body)
        if not isinstance(value, int | float):
            raise ValueError("the result is not a real number")
        if abs(value) >= 10**MAX_DIGITS or value != value:
            raise OverflowError
    except OverflowError:
        raise BadArgument(f"The result is too large (over {MAX_DIGITS:,} digits, or 1e308). Use logarithms.") from None
    except (
        ArithmeticError,
        ValueError,
        TypeError,
        SyntaxError,
        InvalidExpression,
        RecursionError,
        MemoryError,
    ) as error:
        reason = shorten(error.msg if isinstance(error, SyntaxError) else str(error), 120).rstrip(".")
        raise BadArgument(f'Cannot calculate that: {reason}. Write it like "sqrt(144) + 2 * pi".') from None
    return str(value) if isinstance(value, int) else f"{value:.15g}"
