"""Look for more key points, as a job."""

from copy import copy
from dataclasses import replace

import numpy as np

from argora._errors import ArgoraError
from argora._keypoints.discovery.search import Request
from argora._progress import Progress
from argora._records.match_table import MatchTable
from argora._statistics.evidence import with_quotes
from argora._workbench import facts
from argora._workbench.project import Project


def find_more(project: Project, revision: int, progress: Progress, *, offer: bool) -> str:
    """Only those that are new, and that no one has rejected. They are added, unless they are only to `offer`."""
    with project.current():
        # A copy, since the page goes on scoring with the project's own.
        analysis, points, strictness = copy(project.analysis), project.points, project.settings.strictness
        rejected, unmatched = project.store.facts.get("rejected", {}), project.unmatched_rows()
    tried = analysis.completed([*points, *analysis.discovered(points, Request(strictness), progress)])
    if not (found := [point for point in tried[len(points) :] if facts.candidate_key(point) not in rejected]):
        raise ArgoraError("No more key points were found: no further point is made by enough people.")
    responses, wordings, candidates = analysis.matched(tried, strictness), {p.id: p.text for p in tried}, []
    for point in with_quotes(found, MatchTable(responses)):
        rows = {row for row, r in enumerate(responses) if any(match.key_point == point.id for match in r.matches)}
        people = (
            len(set(analysis.tally.person[np.array(list(own), dtype=int)].tolist())) for own in (rows, rows & unmatched)
        )
        candidates.append(
            facts.Candidate(point, wordings.get(point.parent or ""), next(people), next(people), point.quotes)
        )
    progress("Saving", 0, 1)
    with project.current():
        if offer:
            candidates.sort(key=lambda one: (one.point.kind != "theme", -one.unmatched, -one.people))
            project.commit(revision, f"Looked for more, and found {len(found)}", facts.candidates_fact(candidates))
        else:
            description = f"Found {', '.join(f'“{point.text}”' for point in found)}"
            ids = {point.id for point in (*points, *found)}
            kept = [point if point.parent in ids else replace(point, parent=None) for point in found]
            project.commit(revision, description, facts.points_fact([*points, *kept]))
    return project.name
