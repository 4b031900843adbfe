"""How tones and text look. Lengths are in points."""

from typing import Any, NamedTuple

from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from grx.values.picture import Tone

INK, GREY = "#2b3138", "#6b7480"
SMALL, NORMAL, LARGE = 8, 10, 12


class Style(NamedTuple):
    colour: str
    marker: str = "o"
    dashes: str = "-"
    hollow: bool = False


# Okabe and Ito's colours. Shapes differ too, for readers and printers that see no colour.
STYLES: dict[Tone, Style] = {
    "faint": Style("#b9c0c8"),
    "plain": Style(INK),
    "matched": Style("#0072b2"),
    "deviating": Style("#e69f00", "D"),
    "missing": Style("#d55e00", "o", "--", hollow=True),
    "extra": Style("#cc79a7", "X"),
}
SERIES_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK
SERIES_MARKERS = "osD^vP"

_WIDE_FONTS = (
    "Noto Sans CJK JP",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Arial Unicode MS",
    "Nirmala UI",
    "FreeSans",
)


def settings() -> dict[str, Any]:
    """What matplotlib must do, whatever its user has configured."""
    installed = {font.name for font in fontManager.ttflist}
    return {
        "font.family": ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed), "sans-serif"],
        "font.size": SMALL,
        "text.color": INK,
        "text.parse_math": False,
        "text.usetex": False,
        "axes.formatter.use_mathtext": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "grx",
        "savefig.bbox": None,
        "figure.autolayout": False,
        "agg.path.chunksize": 10_000,
    }


def shown(text: object, longest: int = 200) -> str:
    """Text with nothing in it that XML forbids, cut if it is very long."""
    whole = str(text)
    cut = whole if len(whole) <= longest else f"{whole[: longest - 1]}…"
    return "".join(
        c if c.isprintable() or c in "\n\u200c\u200d" else " " if c.isspace() else "�" for c in cut
    )


def width_of(text: str, size: float) -> float:
    font = FontProperties(size=size)
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))
