"""Add another file's answers to a project, as a job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from argora._errors import ArgoraError
from argora._inputs.decisions import Texts
from argora._keypoints.topics import with_topics
from argora._mining.mining import with_claims
from argora._models.taggers.loading import load_tagger
from argora._progress import Progress
from argora._records.responses import NOT_GIVEN, WAVE, Response
from argora._records.sources import ReadingLog
from argora._statistics.waves import waves_in
from argora._storage.projects import Changes
from argora._text.masks import MASK
from argora._workbench import facts
from argora._workbench.project import Project
from argora._workbench.repeats import Comparison, FileRow, compared
from argora._workbench.uploads import Answers, Earlier, Uploads

_MOST_SHOWN = 50

OfChanged = Literal["keep", "replace", "add"]
"""What becomes of a row with a known id and other cells: the earlier is kept, it is replaced, or both count."""


@dataclass(frozen=True)
class ChangedRow:
    id: str
    before: str
    after: str


@dataclass(frozen=True)
class Plan:
    """What adding a file would do to its rows, with the first few that are new or have changed.

    If the changed ones `may_be_others` who only share an id, what becomes of them must be said.
    """

    added: int
    changed: int
    left_out: int
    may_be_others: bool
    added_texts: list[str]
    changed_rows: list[ChangedRow]
    missing_groups: list[str]


@dataclass(frozen=True)
class Addition:
    name: str
    log: ReadingLog
    comparison: Comparison
    missing_groups: list[str]

    def plan(self) -> Plan:
        added, changed = self.comparison.added, self.comparison.changed
        return Plan(
            len(added),
            len(changed),
            len(self.comparison.repeated),
            self.comparison.may_be_others,
            list(map(_shown, added[:_MOST_SHOWN])),
            [ChangedRow(old.id, _shown(old), _shown(new)) for old, new in changed[:_MOST_SHOWN]],
            self.missing_groups,
        )


def addition(project: Project, uploads: Uploads, answers: Answers) -> Addition:
    """The upload, read as the project's files were, and compared with them."""
    earlier, settings = facts.rows_in(project.store.facts), project.settings
    _ = project.analysis  # New rows need the model.
    groups = list(dict.fromkeys(column for row in earlier for column in row.groups))
    topics = sorted({row.topic for row in earlier if row.topic} - {NOT_GIVEN})
    waves, named = (
        waves_in(earlier),
        [name for name in groups if name != WAVE or not (settings.columns.get("wave") or answers.wave_name)],
    )
    name, rows, log = uploads.rows(
        answers, Earlier(settings.columns, named, topics, waves, len(earlier) + 1, bool(settings.tagger))
    )
    if waves and WAVE not in rows[0].groups:
        raise ArgoraError(f"The project compares waves, and {name} has none. Name its wave, or a column for it.")
    if topics[1:] and not any(row.topic for row in rows):  # One of the project's several questions.
        rows = with_topics(rows, answers.question)
    else:
        rows = with_topics(rows, answers.question or "".join(topics[:1]))
    for what, has in (("weights", "weight"), ("topics", "topic"), ("stances", "stance")):
        if len({any(getattr(row, has) is not None for row in part) for part in (earlier, rows)}) > 1:
            raise ArgoraError(f"Either both or neither of the project and the new file must have {what}.")
    masked = Texts(row.text for row in earlier if MASK in row.text)  # As in a run that was opened after --redact.
    rows = [replace(row, text=next(iter(masked.like(row.text)), row.text)) for row in rows]
    if answers.wave_name and answers.wave_name not in waves:  # Another year's people can have the same ids.
        earlier = []
    return Addition(name, log, compared(earlier, rows), [column for column in groups if column not in rows[0].groups])


def add_answers(project: Project, revision: int, file: Addition, choice: OfChanged | None, progress: Progress) -> str:
    added, changed, repeated = file.comparison.added, file.comparison.changed, file.comparison.repeated
    if choice is None and file.comparison.may_be_others:
        raise ArgoraError(
            f"{len(changed):,} rows of {file.name} have a known id but another answer. Say with `changed` whether to "
            "keep the earlier rows, replace them, or add these as other people."
        )
    replaced = changed if choice == "replace" else []
    added = sorted(added + [entry for _, entry in changed] * (choice == "add"), key=lambda entry: entry.place)
    if not (added or replaced):
        raise ArgoraError(f"Every row of {file.name} is in the project already.")
    new = _ready(project, [row for entry in added for row in entry.rows], progress)
    corrected = _ready(project, [row for _, entry in replaced for row in entry.rows], progress)
    progress("Saving", 0, 1)
    n_left_out = len(repeated) + len(changed) * (choice in (None, "keep"))
    said = f"Added {len(added):,} rows of {file.name}" + f", replacing {len(replaced):,}" * bool(replaced)
    with project.current():
        project.store.check(revision)
        number = len(project.store.facts["rows"]) + 1
        project.commit(
            revision,
            said + f", leaving out {n_left_out:,} that it had already" * bool(n_left_out),
            {
                **_corrections(project, replaced, corrected, has_waves=any(WAVE in row.groups for row in new)),
                **facts.rows_fact(number, new),
                **facts.reading_fact(number, file.log),
            },
        )
    return project.name


def _ready(project: Project, rows: list[Response], progress: Progress) -> list[Response]:
    """Mined, if the project counts claims, and encoded."""
    if (settings := project.settings).tagger and rows:
        if (tagger := load_tagger(None)).digest != settings.tagger_digest:
            raise ArgoraError(
                f"This project's claims were found by {settings.tagger}, which the workbench does not have."
            )
        rows = with_claims(tagger, rows, progress)
    project.encode(rows, progress)
    return rows


def _corrections(
    project: Project, pairs: Sequence[tuple[FileRow, FileRow]], corrected: Sequence[Response], *, has_waves: bool
) -> Changes:
    """Each row keeps its place and its person. Audit labels go with the words that they were given for.

    If the new file is the first that `has_waves`, the earlier rows become a wave too.
    """
    later, by_place, changes = iter(corrected), dict[int, Response](), dict[tuple[str, str], object]()
    for old, new in pairs:
        theirs = {row.topic: row for row in islice(later, len(new.rows))}
        for place, row in enumerate(old.rows, start=old.place):
            if own := theirs.get(row.topic):
                by_place[place] = replace(own, author=row.author, groups={**row.groups, **own.groups})
                if own.text != row.text and (
                    key := project.answers.sample.keys.get(project.answers.tally.person[place])
                ):
                    changes |= {("audit", key): None} if key in project.sheets else {}
    first = 0
    for number in range(1, len(project.store.facts["rows"]) + 1) if by_place or has_waves else ():
        rows = facts.rows_of_file(project.store.facts, number)
        mended = [by_place.get(place, row) for place, row in enumerate(rows, start=first)]
        mended = [replace(row, groups={WAVE: "Earlier", **row.groups}) if has_waves else row for row in mended]
        if mended != rows:
            changes |= facts.rows_fact(number, mended)
        first += len(rows)
    return changes


def _shown(entry: FileRow) -> str:
    first = entry.rows[0]
    about = [*first.groups.values(), *([] if first.weight is None else [f"weight {first.weight:g}"])]
    about += [f"{first.votes[0]} agreed, {first.votes[1]} disagreed"] if first.votes else []
    return " / ".join(row.text[:300] for row in entry.rows) + f" ({', '.join(about)})" * bool(about)
