"""What every chart shares."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from argora._errors import ArgoraError
from argora._records.key_points import STANCE_NAMES, KeyPoint
from argora._storage import write_bytes
from argora._text.characters import xml_text

BLUE, ORANGE, INK, GREY = "#25598f", "#b3541e", "#1c2430", "#7c8794"
Topics = Mapping[str, Sequence[KeyPoint]]
"""Each one's key points, the largest first."""


class Chart(Figure):
    """A Matplotlib figure that shows itself in a notebook."""

    def save(self, path: str | PathLike[str]) -> None:
        """As SVG or PNG, by the file's ending."""
        if (kind := Path(path).suffix.lower()[1:]) not in ("svg", "png"):
            raise ArgoraError(f"A chart is saved as .svg or .png, not as {Path(path).name!r}.")
        write_bytes(Path(path), self.to_bytes(kind))

    def to_bytes(self, kind: str) -> bytes:
        """An SVG keeps its text as text, so that it can be edited, and shows scripts that Matplotlib's font lacks."""
        with rc_context({"svg.hashsalt": "argora", "svg.fonttype": "none"}), warnings.catch_warnings():
            if kind == "svg":
                warnings.filterwarnings("ignore", "Glyph")
            self.savefig(
                content := io.BytesIO(), format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else {}
            )
        return content.getvalue()

    def _repr_svg_(self) -> str:
        return self.to_bytes("svg").decode()


def wrapped(text: str, width: int, lines: int = 2) -> str:
    return textwrap.fill(xml_text(text), width, max_lines=lines, placeholder="…")


def label_of(point: KeyPoint, width: int, lines: int = 2) -> str:
    return wrapped(f"{point.name} ({STANCE_NAMES[point.stance]})" if point.stance else point.name, width, lines)


def percent_tick(share: float, place: float) -> str:
    return f"{100 * share:g}%"
