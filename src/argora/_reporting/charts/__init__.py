"""A summary's charts. Matplotlib is slow to import, so this package is imported only when one is drawn."""

from collections import defaultdict
from collections.abc import Sequence

from argora._errors import ArgoraError
from argora._records.key_points import KeyPoint
from argora._records.summary import SummaryData
from argora._reporting.charts.chart import Chart
from argora._reporting.charts.rating import rating_chart
from argora._reporting.charts.shares import shares_chart
from argora._reporting.charts.waves import waves_chart
from argora._reporting.trends import charts_for

_LACKING = {"shares": "key points", "waves": "two waves", "rating": "ratings"}


def chart_of(summary: SummaryData, points: Sequence[KeyPoint], kind: str, most: int = 20) -> Chart:
    """Of each topic's `most` largest points."""
    if kind not in _LACKING:
        raise ArgoraError(f'The chart must be "shares", "waves" or "rating", not {kind!r}.')
    by_topic = defaultdict(list)
    for point in sorted(points, key=lambda point: -(point.audit or point).share):
        by_topic[point.topic or summary.title or ""].append(point)
    topics = {topic: theirs for topic, theirs in sorted(by_topic.items()) if kind in charts_for(theirs)}
    if not topics or most < 1:
        raise ArgoraError(f"There are no {_LACKING[kind]} to plot.")
    if kind == "shares":
        return shares_chart(summary, topics, most)
    return (waves_chart if kind == "waves" else rating_chart)(topics, most)
