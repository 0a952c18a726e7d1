"""The rows that a survey tool exports although no one answered: previews, spam, and comments that no one saw."""

import re

from argora._errors import ArgoraError
from argora._inputs.tables.table import Table

_POLIS_COLUMNS = ("comment-id", "author-id", "agrees", "disagrees", "moderated", "comment-body")
EXPORT_COLUMNS = (*_POLIS_COLUMNS, "is-meta", "status")
_STATUSES = {8: ("spam", "spam"), 1: ("preview", "a preview of the survey"), 2: ("test", "a test of the survey")}
"""By the bit that Qualtrics sets in a numeric status: the word in its label, and the reason that we give."""


def is_polis(table: Table) -> bool:
    return all(map(table.find, _POLIS_COLUMNS))


def polis_votes(table: Table) -> list[tuple[int, int]]:
    return list(zip(_numbers(table, "agrees"), _numbers(table, "disagrees"), strict=True))


def exclusions(table: Table) -> list[str | None]:
    """For each row, the reason for leaving it out."""
    if is_polis(table):
        return _polis_exclusions(table)
    is_qualtrics = bool(table.questions and table.find("responseid", "response_id", "startdate", "start_date"))
    statuses = table.optional("status") if is_qualtrics or any(table.is_open.values()) else [""] * len(table.rows)
    reasons = {status: _reason(status.casefold()) for status in set(statuses)}
    return [reasons[status] for status in statuses]


def _reason(status: str) -> str | None:
    bits = int(status) if re.fullmatch(r"[0-9]{1,3}", status) else 0
    return next((reason for bit, (word, reason) in _STATUSES.items() if bits & bit or word in status.split()), None)


def _polis_exclusions(table: Table) -> list[str | None]:
    """Under strict moderation a comment is shown only once it is approved. Until then only its author votes."""
    moderated, votes = _numbers(table, "moderated"), polis_votes(table)
    is_strict = 1 in moderated and all(sum(v) <= 1 for m, v in zip(moderated, votes, strict=True) if m == 0)
    reasons = {-1: "rejected by a moderator", 0: "not approved by a moderator, so no one saw it" if is_strict else None}
    return [
        reasons.get(state) or ("a meta statement, which asks who people are" if meta in ("true", "1", "t") else None)
        for state, meta in zip(moderated, map(str.casefold, table.optional("is-meta")), strict=True)
    ]


def _numbers(table: Table, name: str) -> list[int]:
    cells = [cell.replace("\u2212", "-") or "0" for cell in table.optional(name)]
    for number, cell in enumerate(cells, start=1):
        if not re.fullmatch(r"[-+]?\d+(\.0{1,2})?", cell):
            raise ArgoraError(f"{table.source}, data row {number}: {name} is {cell!r}, not a whole number.")
    return [int(float(cell)) for cell in cells]
