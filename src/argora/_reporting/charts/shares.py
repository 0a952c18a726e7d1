"""The bar chart of a summary's key points."""

from argora._records.summary import SummaryData
from argora._reporting.charts.chart import BLUE, INK, ORANGE, Chart, Topics, label_of, percent_tick, wrapped
from argora._reporting.outline import in_outline
from argora._reporting.pages import percent


def shares_chart(summary: SummaryData, largest: Topics, most: int) -> Chart:
    """A panel for each topic. Only an audited share has an interval."""
    topics, is_weighted = {}, summary._is_weighted
    for topic, theirs in largest.items():
        topics[topic] = [point for point, _ in in_outline(theirs[:most], stances_given=summary.stances_given)]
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
                color=ORANGE if point.stance == -1 else BLUE,
                alpha=0.55 if point.parent else 1,
            )
            if point.audit:
                panel.hlines(place, *point.audit.interval, color=INK)
            note = (
                f"audited, of {point.audit.base:,}"
                if point.audit
                else "weighted"
                if is_weighted
                else f"{point.people:,} of {point.base:,}"
            )
            panel.text(
                point.audit.interval[1] if point.audit else share,
                place,
                f"  {percent(share)} ({note})",
                va="center",
                size=9,
            )
        panel.set_yticks(range(len(points)), [label_of(point, 48) for point in points], size=9, parse_math=False)
        for label, point in zip(panel.get_yticklabels(), points, strict=True):
            label.set_fontweight("bold" if point.kind == "theme" else "normal")
        panel.set_title(wrapped(topic, 60), loc="left", size=11, parse_math=False)
        panel.set_xlabel("Share who make the point or raise the theme (bold). Estimates, unless audited.", size=9)
        panel.set_xlim(0, 1.4 * max(p.audit.interval[1] if p.audit else p.share for p in points) or 1)
        panel.set_xticks([tick for tick in panel.get_xticks()[:-1] if tick <= 1])
        panel.xaxis.set_major_formatter(percent_tick)
        panel.invert_yaxis()
        panel.spines[["top", "right"]].set_visible(False)
    return chart
