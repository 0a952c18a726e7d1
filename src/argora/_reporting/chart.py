"""The bar chart of a summary's key points."""

import io
import textwrap
from itertools import groupby
from os import PathLike
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from argora._errors import ArgoraError
from argora._records.summary import SummaryData
from argora._reporting.pages import percent
from argora._reporting.report import STANCE_NAMES, in_outline
from argora._storage import write_bytes

_LABEL_CHARACTERS = 48
_FOR, _AGAINST, _INTERVAL = "#25598f", "#b3541e", "#1c2430"


class Chart(Figure):
    """A Matplotlib figure that shows itself in a notebook."""

    def save(self, path: str | PathLike[str]) -> None:
        """As SVG or PNG, by the file's ending."""
        if (kind := Path(path).suffix.lower()[1:]) not in ("svg", "png"):
            raise ArgoraError(f"A chart is saved as .svg or .png, not as {Path(path).name!r}.")
        write_bytes(Path(path), self._bytes(kind))

    def _bytes(self, kind: str) -> bytes:
        with rc_context({"svg.hashsalt": "argora"}):
            self.savefig(
                content := io.BytesIO(), format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else {}
            )
        return content.getvalue()

    def _repr_svg_(self) -> str:
        return self._bytes("svg").decode()


def chart_of(summary: SummaryData, most: int) -> Chart:
    """A panel for each topic, with its `most` largest points. Only an audited share has an interval."""
    topics, is_weighted = {}, summary._is_weighted
    for topic, theirs in groupby(summary.key_points, key=lambda point: point.topic):
        largest = sorted(theirs, key=lambda point: -(point.audit or point).share)[:most]
        topics[topic] = [point for point, _ in in_outline(largest, stances_given=summary.stances_given)]
    heights = [1 + 0.42 * len(points) for points in topics.values()]
    chart = Chart(figsize=(9, sum(heights) + 0.4), layout="constrained")
    panels = chart.subplots(len(topics), squeeze=False, height_ratios=heights)[:, 0]
    for panel, (topic, points) in zip(panels, topics.items(), strict=True):
        for place, point in enumerate(points):
            share = (point.audit or point).share
            panel.barh(
                place,
                share,
                height=0.62,
                color=_AGAINST if point.stance == -1 else _FOR,
                alpha=0.55 if point.parent else 1,
            )
            if point.audit:
                panel.hlines(place, *point.audit.interval, color=_INTERVAL)
            note = "audited" if point.audit else "weighted" if is_weighted else f"{point.people:,} of {point.base:,}"
            panel.text(
                point.audit.interval[1] if point.audit else share,
                place,
                f"  {percent(share)} ({note})",
                va="center",
                size=9,
            )
        labels = [f"{point.text} ({STANCE_NAMES[point.stance]})" if point.stance else point.text for point in points]
        wrapped = [textwrap.fill(label, _LABEL_CHARACTERS, max_lines=2, placeholder=" …") for label in labels]
        panel.set_yticks(range(len(points)), wrapped, size=9, parse_math=False)
        for label, point in zip(panel.get_yticklabels(), points, strict=True):
            label.set_fontweight("bold" if point.kind == "theme" else "normal")
        panel.set_title(textwrap.fill(topic or summary.title or "", 60), loc="left", size=11, parse_math=False)
        panel.set_xlabel("Share who make the point or raise the theme (bold). Estimates, unless audited.", size=9)
        panel.set_xlim(0, 1.3 * max(p.audit.interval[1] if p.audit else p.share for p in points) or 1)
        panel.set_xticks([tick for tick in panel.get_xticks()[:-1] if tick <= 1])
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        panel.invert_yaxis()
        panel.spines[["top", "right"]].set_visible(False)
    return chart
