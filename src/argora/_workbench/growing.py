"""The slow edits, which run as jobs: adding answers, and looking for more key points."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile

from argora._errors import ArgoraError
from argora._keypoints.pipeline import discovered
from argora._mining.mining import mine_rows
from argora._models.taggers import load_tagger
from argora._progress import Progress
from argora._reading.responses import Row
from argora._workbench import facts
from argora._workbench.edits import with_new
from argora._workbench.project import Project

_LEAST_RUN, _MOST_STARTS = 5, 1000
"""So many different answers in the same order are the same file again, and no coincidence."""


def add_answers(project: Project, revision: int, name: str, rows: Sequence[Row], progress: Progress) -> str:
    with project.current():
        earlier, settings, n_files = (
            facts.rows_in(project.store.facts),
            project.settings,
            len(project.store.facts["rows"]),
        )
    for what, has in (("weights", "weight"), ("topics", "topic"), ("stances", "stance")):
        if len({any(getattr(row, has) is not None for row in part) for part in (earlier, rows)}) > 1:
            raise ArgoraError(f"Either both or neither of the project and the new file must have {what}.")
    if not (new := _new(rows, earlier)):
        raise ArgoraError(f"Every row of {name} is in the project already.")
    if settings.tagger:
        if (tagger := load_tagger(None)).digest != settings.tagger_digest:
            raise ArgoraError(
                f"This project's claims were found by {settings.tagger}, which the workbench does not have."
            )
        new = [replace(row, mined=mined) for row, mined in zip(new, mine_rows(tagger, new, progress), strict=True)]
    project.read(new, progress)
    progress("Saving", 0, 1)
    repeated = f", leaving out {len(rows) - len(new):,} that it had already" * (len(new) < len(rows))
    with project.current():
        project.store.commit(
            revision, f"Added {len(new):,} rows of {name}{repeated}", facts.rows_fact(n_files + 1, new)
        )
    return project.name


def _new(rows: Sequence[Row], earlier: Sequence[Row]) -> list[Row]:
    """Without those that have an earlier row's id and text, or that repeat earlier rows in order from the first on."""
    texts, known = [row.text for row in earlier], {(row.id, row.text) for row in earlier}

    def run_from(start: int) -> int:
        pairs = zip(rows, islice(texts, start, None), strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0].text == pair[1], pairs))

    starts = (start for start, text in enumerate(texts) if text == rows[0].text)
    repeated = max(map(run_from, islice(starts, _MOST_STARTS)), default=0)
    repeated *= len({row.text for row in rows[:repeated]}) >= _LEAST_RUN
    return [row for row in rows[repeated:] if (row.id, row.text) not in known]


def find_more(project: Project, revision: int, progress: Progress) -> str:
    """Among the passages that make none of the present points."""
    with project.current():
        scopes, points, strictness = project.live.reading.scopes, project.points, project.settings.strictness
    taken = {(point.text.casefold(), point.topic) for point in points}
    found = [p for p in discovered(scopes, points, strictness, progress) if (p.text.casefold(), p.topic) not in taken]
    if not found:
        raise ArgoraError("No more key points were found: no further point is made by enough people.")
    progress("Saving", 0, 1)
    with project.current():
        description = f"Found {', '.join(f'“{point.text}”' for point in found)}"
        project.store.commit(revision, description, facts.points_fact(with_new(project, points, found)))
    return project.name
