"""Each key point's share over the waves of a survey."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from argora._records.key_points import KeyPoint
from argora._records.responses import HIDDEN, NOT_GIVEN, WAVE, Response
from argora._statistics.groups import natural_order

ONLY_IN_LAST_RUN = "Only the last run has these, so they have no earlier share: "
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NUMBERED = re.compile(r"\d+(?:[.):]| =) ")
_NEW = 5
"""A key point is new if its share is so many times that of any earlier wave."""


def waves_in(responses: Iterable[Response]) -> list[str]:
    """By their year, then by a number that opens each or alone tells them apart. Otherwise as they first come."""
    names = [n for n in dict.fromkeys(r.groups.get(WAVE, NOT_GIVEN) for r in responses) if n not in (NOT_GIVEN, HIDDEN)]
    years = {name: year[0] for name in names if (year := _YEAR.search(name))}
    rests = {name: _YEAR.sub("", name, count=1) if len(years) == len(names) else name for name in names}
    forms = {re.sub(r"\d+", "0", rest) for rest in rests.values()}
    if all(map(_NUMBERED.match, rests.values())) or (len(forms) == 1 and forms.pop().count("0") == 1):
        names.sort(key=lambda name: natural_order(rests[name]))
    return sorted(names, key=years.__getitem__) if len(years) == len(names) else names


def with_wave_shares(points: Sequence[KeyPoint], responses: Sequence[Response]) -> list[KeyPoint]:
    """A wave is a group, so its shares and tests are there already."""
    order = waves_in(responses)
    return [
        replace(point, waves={wave: own[wave] for wave in order if wave in own})
        for point in points
        for own in (point.groups.get(WAVE, {}),)
    ]


def is_new(point: KeyPoint) -> bool:
    """Whether it rose by more than chance in the last wave, and had hardly been raised before."""
    *earlier, last = point.waves.values() or [point._own]
    return last.differs > 0 and all(_NEW * share.share <= last.share for share in earlier)
