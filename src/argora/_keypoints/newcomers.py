"""Find what only a survey's last wave raises, which among all its waves can be too rare to be discovered."""

from collections.abc import Sequence
from dataclasses import replace

from argora._keypoints.analysis import Analysis
from argora._keypoints.discovery.search import Request
from argora._progress import Progress
from argora._records.key_points import KeyPoint
from argora._records.responses import WAVE
from argora._statistics.counting import count
from argora._statistics.waves import is_new, waves_in


def with_newcomers(
    analysis: Analysis, points: Sequence[KeyPoint], request: Request, progress: Progress
) -> list[KeyPoint]:
    waves = waves_in(response for response in analysis.responses if response.answered)
    if len(waves) < 2 or request.themes is not None:
        return list(points)
    rows = [response._as_read for response in analysis.responses if response.groups.get(WAVE) == waves[-1]]
    last = Analysis(rows, analysis.matcher, analysis.vectors, topic_kind=analysis.topic_kind)
    if not (found := last.discovered(points, request, progress)):
        return list(points)
    tried = analysis.completed([*points, *found])
    counted = count(tried, analysis.matched(tried, request.strictness))
    stale = {point.id for point in found} - {point.id for point in counted if is_new(point)}
    return [replace(p, parent=None) if p.parent in stale else p for p in tried if p.id not in stale]
