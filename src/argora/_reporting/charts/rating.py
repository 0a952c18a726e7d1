"""Each theme's association with the rating, against how often it is raised."""

from collections.abc import Iterable
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from argora._reporting.charts.chart import BLUE, GREY, INK, Chart, Topics, label_of, percent_tick, wrapped
from argora._reporting.trends import by_effect

_PANEL, _MARK = (380, 290), 13
"""About the size of a panel and of a numbered mark, in points."""


def rating_chart(topics: Topics, most: int) -> Chart:
    """Points are numbered from the top down, since their labels would hide one another."""
    chart = Chart(figsize=(9, 4.8 * len(topics)), layout="constrained")
    for panel, (topic, theirs) in zip(chart.subplots(len(topics), squeeze=False)[:, 0], topics.items(), strict=True):
        largest = sorted(by_effect(theirs), key=theirs.index)[:most]
        marks = []
        panel.axhline(0, color=INK, linewidth=0.6)
        for number, point in enumerate(points := by_effect(largest)[::-1], start=1):
            assert point.rating and point.rating.interval and point.rating.effect is not None
            (low, high), share = point.rating.interval, point.share
            colour = GREY if low <= 0 <= high else BLUE
            panel.vlines(share, low, high, color=colour, linewidth=1)
            panel.plot(share, point.rating.effect, ".", color=colour)
            marks.append((f"{number:^2}", (share, point.rating.effect), colour))
        names = [f"{number}  {label_of(point, 42, 1)}" for number, point in enumerate(points, start=1)]
        blanks = [Line2D([], [], linestyle="")] * len(names)
        key = panel.legend(
            blanks, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False, handlelength=0
        )
        for text in key.get_texts():
            text.set_parse_math(False)
        panel.set_title(wrapped(topic, 70), loc="left", size=11, parse_math=False)
        panel.set_xlabel("Share who raise it, by the model's estimate", size=9)
        panel.set_ylabel(
            "Difference in rating, given the other themes\n(95% interval; an association, not a cause)", size=9
        )
        panel.set_xlim(left=0)
        _number(panel, marks)
        panel.xaxis.set_major_formatter(percent_tick)
        panel.spines[["top", "right"]].set_visible(False)
    return chart


def _number(panel: Axes, marks: Iterable[tuple[str, tuple[float, float], str]]) -> None:
    """A number that would cover another moves to the right, and a line leads back to its place."""
    scale, taken = _PANEL / np.ptp([panel.get_xlim(), panel.get_ylim()], axis=1), list[np.ndarray]()
    for text, place, colour in marks:
        own = scale * place
        shift = next(n for n in count() if all(np.linalg.norm(own + np.array([n, 0]) - at) >= _MARK for at in taken))
        taken.append(own + np.array([shift, 0]))
        panel.annotate(
            text,
            place,
            (shift, 0),
            textcoords="offset points",
            color="white",
            size=7,
            ha="center",
            va="center",
            bbox={"boxstyle": "circle,pad=0.15", "facecolor": colour, "edgecolor": "white", "linewidth": 0.5},
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 0},
        )
