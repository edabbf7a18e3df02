"""The icon's picture. Windows and macOS take no SVG, so the same shapes are drawn for them."""

import io
from pathlib import Path

SVG = Path(__file__).resolve().parents[1] / "static" / "icon.svg"
_SCALE = 32
_STROKES = ([(10, 13.5), (14, 17.5), (22, 8.5)], [(8, 23.5), (24, 23.5)])


def saved_as(kind: str) -> bytes:
    """Return the picture as an "ICO" or "ICNS" file."""
    from PIL import Image, ImageDraw

    side, radius = 32 * _SCALE, 1.3 * _SCALE
    image = Image.new("RGBA", (side, side))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, side, side), 9 * _SCALE, "#1f6b5c")
    for stroke in _STROKES:
        points = [(x * _SCALE, y * _SCALE) for x, y in stroke]
        pen.line(points, "white", round(2 * radius))
        for x, y in points:
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), "white")
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()
