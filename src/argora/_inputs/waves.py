"""Name each row's wave: by its label, or by the month, quarter or year of its date."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal, get_args

from argora._errors import ArgoraError
from argora._inputs.reading_log import warn
from argora._records.responses import NOT_GIVEN, WAVE, Response
from argora._text.non_answers import is_non_answer

Period = Literal["month", "quarter", "year"]
_USUAL_MOST, _MOST, _STRAYS = 12, 120, 0.2
_FEWEST_ROWS = 10
"""For each label, on average, if there are many. With fewer, the labels are dates that were not understood."""
_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|(?:19|20)\d\d-?[01]\d(?:[0-3]\d)?$|[^\W\d]{3}\D{0,8}(?:\d\d?\w*,? )?\d{4}"
    r"|\d\d?[-/ ][^\W\d]{3,9}[-/ ]\d\d$"
)
_SERIAL, _SERIAL_START = re.compile(r"[345]\d{4}(?:\.\d+)?"), datetime(1899, 12, 30)
"""A spreadsheet's number for a day, which is what a date becomes if its format is lost."""
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d{2,4}")


def with_waves(rows: Sequence[Response], period: str | None, earlier: Collection[str] = ()) -> list[Response]:
    """By default the period is that of the `earlier` waves, or else the shortest that gives a dozen at most."""
    if period not in (None, *get_args(Period)):
        raise ArgoraError(f'The period must be "month", "quarter" or "year", not {period!r}.')
    cells = Counter(cell for row in rows if (cell := row.groups.get(WAVE, NOT_GIVEN)) != NOT_GIVEN)
    if len(numbered := {cell for cell in cells if re.search(r"\d", cell)}) > 1:
        cells = Counter({cell: n for cell, n in cells.items() if cell in numbered or not is_non_answer(cell)})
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
        raise ArgoraError(f"Waves by {period} need dates such as 2024-03-31, not {min(cells)!r}.")
    most = _MOST if dates else min(_MOST, max(_USUAL_MOST, cells.total() // _FEWEST_ROWS))
    if (n_waves := len(set(names.values()))) > most:
        raise ArgoraError(
            f"There are {n_waves:,} waves, such as {min(names.values())!r}, and at most {most} can be compared. "
            "Give dates such as 2024-03-31, a longer period, or fewer labels."
        )
    waves = (names.get(row.groups.get(WAVE, ""), NOT_GIVEN) for row in rows)
    return [row._with(groups={**row.groups, WAVE: wave}) for row, wave in zip(rows, waves, strict=True)]


def _name(date: datetime, period: Period) -> str:
    return f"{date.year}" + {"month": f"-{date.month:02}", "quarter": f" Q{(date.month + 2) // 3}", "year": ""}[period]


def _dates(cells: Counter[str]) -> Mapping[str, datetime]:
    """None unless most cells are dates. Of the others, those without a digit say that the date is not known."""
    from dateutil.parser import parse

    days = {cell: re.sub(r"[ T]\d\d?:\d\d.*", "", cell) for cell in cells if re.search(r"\d", cell)}
    if days and all(map(_SERIAL.fullmatch, days)):
        return {cell: _SERIAL_START + timedelta(float(cell)) for cell in days}
    distinct = Counter(days[cell] for cell in cells.elements() if cell in days)
    _check_years(distinct)
    is_day_first, dates = _is_day_first(distinct), {}
    for day in filter(_DATE.search, distinct):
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


def _check_years(days: Collection[str]) -> None:
    """With two digits, the year is taken to come last. So it should vary less than the first number."""
    triples = [found.groups() for day in days if (found := re.fullmatch(r"(\d\d)[-/.](\d\d)[-/.](\d\d)", day))]
    firsts, lasts = ({int(triple[place]) for triple in triples} for place in (0, 2))
    if triples and min(firsts) > 12 and max(firsts) - min(firsts) < max(lasts) - min(lasts):
        raise ArgoraError(f"In dates such as {min(days)!r}, the year could be first or last. Write them as 2024-03-31.")


def _is_day_first(days: Counter[str]) -> bool:
    """For the dates that could be either. Exports that were joined can hold a few of the other kind."""
    pairs = {day: (int(found[1]), int(found[2])) for day in days if (found := _DAY_AND_MONTH.match(day))}
    kinds = [Counter({day: days[day] for day, pair in pairs.items() if pair[place] > 12}) for place in (0, 1)]
    fewer, more = sorted(kinds, key=Counter.total)
    is_day_first = kinds[0].total() >= kinds[1].total()
    if unclear := [day for day, pair in pairs.items() if max(pair) <= 12 and pair[0] != pair[1] and "." not in day]:
        if not more:
            raise ArgoraError(
                f"In dates such as {unclear[0]!r}, either number could be the month. Write them as 2024-03-31."
            )
        if fewer.total() > _STRAYS * more.total():
            raise ArgoraError(f"The dates are written in two ways: {min(more)!r} and {min(fewer)!r}. Use one.")
        if fewer:
            usual, other = ("day", "month") if is_day_first else ("month", "day")
            warn(
                "The input",
                f"Most dates have the {usual} first, but {fewer.total():,} can only have the {other} first. The "
                f"{sum(map(days.__getitem__, unclear)):,} that could be either were read like most.",
            )
    return is_day_first
