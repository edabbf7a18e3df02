"""Writes an equation from Word or PowerPoint on one line, so that x² does not become x2, nor ½ become 12."""

from typing import Any

from deskmate.workspace.extract import attribute, tag_of


def equation(element: Any) -> str:
    """Return an Office Math element as it would be typed, such as "(a+b)/2"."""
    tag = tag_of(element)
    if tag == "t":
        return str(element.text or "")
    if tag.endswith("Pr") or tag == "del":
        return ""
    children = [(tag_of(child), equation(child)) for child in element]
    part = dict(children)
    base, items = part.get("e", ""), [text for name, text in children if name in ("e", "mr")]
    below, above = _script("_", part.get("sub", "")), _script("^", part.get("sup", ""))
    match tag:
        case "f" if _setting(element, "type", "") == "noBar":
            return f"{part.get('num', '')} over {part.get('den', '')}"
        case "f":
            return f"({_grouped(part.get('num', ''))}/{_grouped(part.get('den', ''))})"
        case "sSub" | "sSup" | "sSubSup":
            return base + below + above
        case "sPre":
            return f"{below}{above} {base}"
        case "rad":
            return f"({base})^(1/{_grouped(part['deg'])})" if part.get("deg") else f"√({base})"
        case "nary":
            return f"{_setting(element, 'chr', '∫')}{below}{above} {base}"
        case "d":
            inside = _setting(element, "sepChr", "|").join(items)
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "limLow" | "limUpp":
            return base + _script("_" if tag == "limLow" else "^", part.get("lim", ""))
        case "func":
            return f"{part.get('fName', '')} {base}"
        case "acc" | "bar":
            return _grouped(base) + _setting(element, "chr", "\u0302" if tag == "acc" else "\u0305")
        case "mr":
            return ", ".join(items)
        case "m" | "eqArr":
            return "; ".join(items)
    return "".join(text for _, text in children)


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdecimal() else f"({text})"


def _script(sign: str, text: str) -> str:
    return sign + _grouped(text) if text else ""


def _setting(element: Any, name: str, default: str) -> str:
    setting = element.find(f"{{*}}{tag_of(element)}Pr/{{*}}{name}")
    return default if setting is None else attribute(setting, "val", default)
