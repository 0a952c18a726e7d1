"""Tell which rows of another file a project has already, so that a later export counts no one twice."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from argora._inputs.tables.answers import Columns
from argora._inputs.tables.cells import name_key
from argora._inputs.tables.table import Table
from argora._records.responses import HIDDEN, Response, by_input_row
from argora._storage import short_digest
from argora._text.content import content_of
from argora._text.masks import MASK

_TELLING_WORDS, _FEWEST_TELLING = 4, 3
"""So many answers of so many words, each given once in either file, are no coincidence."""


@dataclass(frozen=True, eq=False)
class FileRow:
    """One row of a file: a `Response` for each of its questions. `place` is that of the first among all."""

    place: int
    rows: Sequence[Response]

    @property
    def id(self) -> str:
        return self.rows[0].id

    @property
    def said(self) -> Hashable:
        """The same whether or not it is masked."""
        return frozenset((row.topic, " ".join(content_of(row.text).text.split())) for row in self.rows)


@dataclass(frozen=True)
class Comparison:
    """`changed` are pairs of an earlier entry and a later one with its id.

    They `may_be_others` if hardly any shared id has the same answer, as when each wave of a survey counts from 1.
    """

    added: list[FileRow]
    changed: list[tuple[FileRow, FileRow]]
    repeated: list[FileRow]
    may_be_others: bool


def with_identity(rows: Sequence[Response], table: Table, columns: Columns) -> list[Response]:
    """A row's cells identify it only if some column, such as a time, tells most rows apart."""
    others = [name for name in table.header if name not in columns.texts]
    are_telling = any(2 * len(set(table.column(name))) > max(len(table.rows), 2 * _FEWEST_TELLING) for name in others)
    named, n_questions = (sorted(filter(None, map(str.strip, row))) for row in table.rows), len(columns.texts)
    digests = [short_digest(json.dumps(cells).encode()) if are_telling else None for cells in named]
    return [
        replace(row, _origin=row._origin._replace(has_id=bool(columns.id), cells=digests[n // n_questions]))
        for n, row in enumerate(rows)
    ]


def compared(earlier: Sequence[Response], later: Sequence[Response]) -> Comparison:
    """By id, else by all cells, else by the answers, if the one file plainly repeats the other. Order plays no part."""
    old, new = _entries(earlier), _entries(later)
    if later[0]._origin.has_id:
        same, old_left, new_left = _paired(old, new, lambda entry: (entry.id, entry.said))
        are_same_ids = len(same) >= max(_FEWEST_TELLING, min(len(old), len(new)) / 2)
        with_ids = old_left if are_same_ids else _with_own_ids(old, old_left)
        changed, _, new_left = _paired(with_ids, new_left, lambda entry: entry.id)
        if changed or are_same_ids or _with_own_ids(old, [entry for entry, _ in same]):
            may_be_others = len(changed) > max(len(same) / 2, sum(_is_telling(entry) for entry, _ in same))
            # Among other people, one who happens to give the same short answer is another too.
            changed += [pair for pair in same if may_be_others or _has_changed(*pair)]
            repeated = [pair[1] for pair in same if not (may_be_others or _has_changed(*pair))]
            return Comparison(new_left, changed, repeated, may_be_others)
    same, old, new = _paired(old, new, lambda entry: entry.rows[0]._origin.cells)
    if same or _repeats(old, new):  # Someone may have edited a row's other cells, or saved its dates otherwise.
        for key in (lambda entry: (entry.said, _groups(entry.rows[0]))), (lambda entry: entry.said):
            found, old, new = _paired(old, new, key)
            same += found
    return Comparison(new, [], [entry for _, entry in same], may_be_others=False)


def _entries(rows: Sequence[Response]) -> list[FileRow]:
    return [FileRow(places.start, rows[places.start : places.stop]) for places in by_input_row(rows)]


def _with_own_ids(entries: Sequence[FileRow], among: Sequence[FileRow]) -> list[FileRow]:
    """Where it was not stored whether ids are a file's own, those that count up from 1 are taken not to be."""
    are_numbers = all(entry.id == str(number) for number, entry in enumerate(entries, start=1))
    return [
        entry
        for entry in among
        if entry.rows[0]._origin.has_id or (entry.rows[0]._origin.has_id is None and not are_numbers)
    ]


def _paired(
    old: Sequence[FileRow], new: Sequence[FileRow], key: Callable[[FileRow], Hashable]
) -> tuple[list[tuple[FileRow, FileRow]], list[FileRow], list[FileRow]]:
    """The pairs with the same key, each entry in one at most, and what is left of either side. None is no key."""
    waiting = defaultdict(list)
    for entry in reversed(old):
        waiting[key(entry)].append(entry)
    waiting.pop(None, None)
    pairs = [(theirs.pop(), entry) for entry in new if (theirs := waiting.get(key(entry)))]
    taken = {entry for pair in pairs for entry in pair}
    return pairs, [entry for entry in old if entry not in taken], [entry for entry in new if entry not in taken]


def _repeats(old: Sequence[FileRow], new: Sequence[FileRow]) -> bool:
    """Two waves also share answers such as "Parking", so it takes most of the telling ones, or all the earlier."""
    counts = [Counter(entry.said for entry in side) for side in (old, new)]
    if len(counts[0]) >= _FEWEST_TELLING and counts[0] <= counts[1]:
        return True
    before, after = (
        {entry.said for entry in side if theirs[entry.said] == 1 and _is_telling(entry)}
        for side, theirs in zip((old, new), counts, strict=True)
    )
    return len(before & after) >= max(_FEWEST_TELLING, min(len(before), len(after)) / 2) or counts[0] == counts[1]


def _is_telling(entry: FileRow) -> bool:
    return sum(len(row.text.split()) for row in entry.rows) >= _TELLING_WORDS


def _groups(row: Response) -> Hashable:
    return frozenset((column, name_key(value)) for column, value in row.groups.items())


def _has_changed(before: FileRow, after: FileRow) -> bool:
    """Of two with the same content. What was masked or hidden has not changed by being seen."""
    by_topic = {row.topic: row for row in before.rows}
    for row in after.rows:
        old = by_topic[row.topic]
        groups = ((old.groups[column], row.groups[column]) for column in old.groups.keys() & row.groups.keys())
        if (
            (old.text.split() != row.text.split() and MASK not in old.text)
            or any(name_key(one) != name_key(other) and one != HIDDEN and MASK not in one for one, other in groups)
            or (old.weight, old.stance, old.reason, old.votes) != (row.weight, row.stance, row.reason, row.votes)
        ):
            return True
    return False
