"""A small line chart for each key point, over the waves."""

from math import ceil

from matplotlib.ticker import MaxNLocator, PercentFormatter

from argora._reporting.charts.chart import BLUE, ORANGE, Chart, Topics, label_of, wrapped

_ACROSS, _MOST_TICKS = 4, 3


def waves_chart(topics: Topics, most: int) -> Chart:
    """Those that changed come first. Each has its own scale, from zero."""
    shown = {
        topic: sorted((p for p in theirs if p.waves), key=lambda p: not any(s.differs for s in p.waves.values()))[:most]
        for topic, theirs in topics.items()
    }
    n_rows = [ceil(len(points) / _ACROSS) for points in shown.values()]
    heights = [0.4 + 1.45 * n for n in n_rows]
    chart = Chart(figsize=(9, sum(heights) + 0.3), layout="constrained")
    chart.supxlabel(
        "The model's estimate in each wave. ▲ and ▼ differ from the other waves by more than chance.", size=9
    )
    parts = chart.subfigures(len(shown), squeeze=False, height_ratios=heights)[:, 0]
    for part, n, (topic, points) in zip(parts, n_rows, shown.items(), strict=True):
        part.suptitle(wrapped(topic, 100, 1), x=0.01, ha="left", size=11, parse_math=False)
        for place, point in enumerate(points, start=1):
            panel, waves = part.add_subplot(n, _ACROSS, place), list(point.waves)
            shares = [share.share for share in point.waves.values()]
            panel.plot(shares, color=BLUE, marker=".")
            for at, share in enumerate(point.waves.values()):
                if share.differs:
                    panel.plot(at, share.share, color=ORANGE, marker="^" if share.differs > 0 else "v", markersize=8)
            ticks = sorted({round(k * (len(waves) - 1) / (_MOST_TICKS - 1)) for k in range(_MOST_TICKS)})
            panel.set_xticks(ticks, [wrapped(waves[at], 10) for at in ticks], parse_math=False)
            panel.set(xlim=(-0.4, len(waves) - 0.6), ylim=(0, 1.2 * max(shares) or 0.01))
            panel.set_title(label_of(point, 28), loc="left", size=8.5, parse_math=False)
            panel.yaxis.set(major_locator=MaxNLocator(3, steps=[1, 2, 5, 10]), major_formatter=PercentFormatter(1))
            panel.tick_params(labelsize=7.5)
            panel.spines[["top", "right"]].set_visible(False)
    return chart
