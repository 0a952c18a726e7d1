"""A small line chart for each key point, over the waves."""

from math import ceil

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from argora._records.key_points import KeyPoint
from argora._reporting.charts.chart import BLUE, GREY, ORANGE, Chart, Topics, label_of, percent_tick, wrapped
from argora._statistics.shares import FEWEST_AUDITED

_ACROSS, _MOST_TICKS = 4, 3
_WIDTH, _TITLE, _ROW, _FOOT = 9, 0.35, 1.6, 0.3
"""In inches. Matplotlib would take seconds to lay out so many panels by itself."""
_KEY = (
    f"The model's estimates. ▲ and ▼ differ by more than chance. Hollow points rest on under {FEWEST_AUDITED} people."
)


def waves_chart(topics: Topics, most: int) -> Chart:
    """Those that changed come first. Each has its own scale, from zero."""
    shown = {
        topic: sorted((p for p in theirs if p.waves), key=lambda p: not any(s.differs for s in p.waves.values()))[:most]
        for topic, theirs in topics.items()
    }
    top = height = _FOOT + sum(_TITLE + _ROW * ceil(len(points) / _ACROSS) for points in shown.values())
    chart = Chart(figsize=(_WIDTH, height))
    chart.text(0.01, 0.1 / height, _KEY, size=8.5)
    for topic, points in shown.items():
        chart.text(0.01, (top - 0.25) / height, wrapped(topic, 100, 1), size=11, parse_math=False)
        for place, point in enumerate(points):
            row, column = divmod(place, _ACROSS)
            bottom = top - _TITLE - _ROW * (row + 1) + 0.3
            _draw(chart.add_axes(((column + 0.2) / _ACROSS, bottom / height, 0.72 / _ACROSS, 0.9 / height)), point)
        top -= _TITLE + _ROW * ceil(len(points) / _ACROSS)
    return chart


def _draw(panel: Axes, point: KeyPoint) -> None:
    waves, shares = list(point.waves), list(point.waves.values())
    sure = {at: share.share for at, share in enumerate(shares) if share.base >= FEWEST_AUDITED}
    panel.plot(list(sure), list(sure.values()), color=BLUE, marker=".")
    for at, share in enumerate(shares):
        if share.differs or at not in sure:
            colour, marker = ORANGE if share.differs else GREY, "o^v"[share.differs]
            fill = colour if at in sure else "white"
            panel.plot(at, share.share, color=colour, marker=marker, markersize=4 + 4 * abs(share.differs), mfc=fill)
    ticks = sorted({round(k * (len(waves) - 1) / (_MOST_TICKS - 1)) for k in range(_MOST_TICKS)})
    panel.set_xticks(ticks, [wrapped(waves[at], 10, 1) for at in ticks], parse_math=False)
    panel.set(xlim=(-0.4, len(waves) - 0.6), ylim=(0, max(0.01, 1.2 * max(share.share for share in shares))))
    panel.set_title(label_of(point, 27), loc="left", size=8.5, parse_math=False, y=1)
    panel.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    panel.yaxis.set_major_formatter(percent_tick)
    panel.tick_params(labelsize=7.5)
    panel.spines[["top", "right"]].set_visible(False)
