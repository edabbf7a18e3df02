"""Converts between units as students write them."""

import math
import re
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any

from pint import PintError, UnitRegistry

from deskmate.errors import BadArgument
from deskmate.text import shorten

# What a symbol may mean besides Pint's own reading. The pair of units decides: nm to A is ångströms.
_ALSO = {"A": "angstrom", "C": "degC", "F": "degF", "c": "degC", "f": "degF", "k": "kelvin", "kph": "km/h"}
_ALSO |= {"ev": "eV", "Cal": "kcal", "j": "J", "kj": "kJ", "kwh": "kWh", "hz": "Hz", "pa": "Pa", "kpa": "kPa"}
_ALSO |= {"AU": "au", "Nm": "N*m", "KB": "kB", "Mb": "Mbit", "Gb": "Gbit", "Calorie": "kcal", "Calories": "kcal"}


def convert(value: float, from_unit: str, to_unit: str) -> str:
    """Return a sentence such as "500 nm = 5000 Å"."""
    if not math.isfinite(value):
        raise BadArgument("The value must be a finite number.")
    sources, targets = _readings(from_unit), _readings(to_unit)
    for source, target in product(sources, targets):
        with suppress(PintError, ArithmeticError):
            result = _registry().Quantity(value * _turns(source, target) / _turns(target, source), source).to(target)
            return f"{value:.10g} {source:~P} = {result.magnitude:.10g} {target:~P}"
    raise BadArgument(
        f"{from_unit} ({sources[-1].dimensionality}) and {to_unit} ({targets[-1].dimensionality}) measure "
        "different things. Give two units of one kind."
    )


def _turns(unit: Any, other: Any) -> float:
    """Pint takes 1 Hz for one radian a second. Against rpm or rad/s, it is a whole turn."""
    return math.tau if "hertz" in str(unit) and "radian" in str(_registry().get_root_units(other)[1]) else 1


@cache
def _registry() -> Any:
    return UnitRegistry()


def _readings(text: str) -> list[Any]:
    text = re.sub(r"^(degrees?|deg|°) +(?=\w)", "", text.strip())
    spelt = re.sub(r"(?<=[a-zA-Z])(-?[234])\b", r"^\1", text)  # m2, cm3
    units = []
    recased = (text[0] + text[1:].lower(), text.lower()) if len(text) > 3 else ()  # MOhm is not mohm.
    for name in (text, spelt, _ALSO.get(text), *recased):
        if name and len(name) <= 60 and _is_plain(name):
            with suppress(Exception):  # Pint's parser raises many kinds.
                units.append(_registry().Unit(name))
    if not units:
        raise BadArgument(f'"{shorten(text, 40)}" is not a known unit. Write it like "km/h", "eV" or "m^2".')
    return units


def _is_plain(name: str) -> bool:
    """Whether the only numbers are single-digit powers. Pint would work out 9**9**9 for ever."""
    if re.search(r"[⁰¹²³⁴-⁹][\s).]*[⁰¹²³⁴-⁹⁻]", name):  # Pint reads raised digits as powers too.
        return False
    return not re.search(r"[0-9^]|\*\*", re.sub(r"^1/|(?<=[^\W\d])(\^|\*\*)-?\d(?![\d^]|\*\*)|H2O", "", name))
