"""Name each row's wave: by its label, or by the month, quarter or year of its date."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal, get_args

from argora._errors import ArgoraError
from argora._records.responses import NOT_GIVEN, WAVE, Response

Period = Literal["month", "quarter", "year"]
_USUAL_MOST, _MOST = 12, 120
_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|(?:19|20)\d\d-?[01]\d(?:[0-3]\d)?$|[^\W\d]{3}\D{0,8}(?:\d\d?\w*,? )?\d{4}"
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d{2,4}")


def with_waves(rows: Sequence[Response], period: str | None, earlier: Collection[str] = ()) -> list[Response]:
    """By default the period is that of the `earlier` waves, or else the shortest that gives a dozen at most."""
    if period not in (None, *get_args(Period)):
        raise ArgoraError(f'The period must be "month", "quarter" or "year", not {period!r}.')
    cells = sorted({row.groups.get(WAVE, NOT_GIVEN) for row in rows} - {NOT_GIVEN})
    if not cells:
        raise ArgoraError("No row has a wave. Name a column of labels or dates for it.")
    dates, names = _dates(cells), dict(zip(cells, cells, strict=True))
    if dates:
        forms = {re.sub(r"\d", "0", _name(datetime(2000, 1, 1), p)): p for p in get_args(Period)}
        period = period or next(filter(None, (forms.get(re.sub(r"\d", "0", wave)) for wave in earlier)), None)
        for chosen in (p for p in get_args(Period) if period in (None, p)):
            if len(set((names := {cell: _name(date, chosen) for cell, date in dates.items()}).values())) <= _USUAL_MOST:
                break
    elif period and not (period == "year" and all(re.fullmatch(r"\d{4}", cell) for cell in cells)):
        raise ArgoraError(f"Waves by {period} need dates such as 2024-03-31, not {cells[0]!r}.")
    if (n_waves := len(set(names.values()))) > _MOST:
        raise ArgoraError(
            f"There are {n_waves:,} waves, such as {min(names.values())!r}, and at most {_MOST} can be compared. "
            "Give dates such as 2024-03-31, a longer period, or fewer labels."
        )
    waves = (names.get(row.groups.get(WAVE, ""), NOT_GIVEN) for row in rows)
    return [replace(row, groups={**row.groups, WAVE: wave}) for row, wave in zip(rows, waves, strict=True)]


def _name(date: datetime, period: Period) -> str:
    return f"{date.year}" + {"month": f"-{date.month:02}", "quarter": f" Q{(date.month + 2) // 3}", "year": ""}[period]


def _dates(cells: Collection[str]) -> Mapping[str, datetime]:
    """None unless most cells are dates. Of the others, those without a digit say that the date is not known."""
    from dateutil.parser import parse

    days = {cell: re.sub(r"[ T]\d\d?:\d\d.*", "", cell) for cell in cells if re.search(r"\d", cell)}
    distinct = sorted(filter(_DATE.search, set(days.values())))
    is_day_first, dates = _is_day_first(distinct), {}
    for day in distinct:
        try:
            first = is_day_first and bool(_DAY_AND_MONTH.match(day))
            dates[day] = parse(day, default=datetime(2000, 1, 1), dayfirst=first, ignoretz=True)
        except (ValueError, OverflowError):
            continue
    odd = [cell for cell, day in days.items() if day not in dates]
    if 2 * len(odd) >= len(days):
        return {}
    if odd:
        raise ArgoraError(f"The waves are dates, but {odd[0]!r} is none. Correct it, or leave it blank.")
    return {cell: dates[day] for cell, day in days.items()}


def _is_day_first(days: Collection[str]) -> bool:
    pairs = {day: (int(found[1]), int(found[2])) for day in days if (found := _DAY_AND_MONTH.match(day))}
    day_first, month_first = ([day for day, pair in pairs.items() if pair[place] > 12] for place in (0, 1))
    if day_first and month_first:
        raise ArgoraError(f"The dates are written in two ways: {day_first[0]!r} and {month_first[0]!r}. Use one.")
    unclear = [day for day, (one, other) in pairs.items() if one != other and "." not in day]
    if unclear and not (day_first or month_first):
        raise ArgoraError(
            f"In dates such as {unclear[0]!r}, either number could be the month. Write them as 2024-03-31."
        )
    return not month_first
