"""Look for more key points, as a job."""

from argora._errors import ArgoraError
from argora._progress import Progress
from argora._workbench import facts
from argora._workbench.edits import with_new
from argora._workbench.project import Project


def find_more(project: Project, revision: int, progress: Progress) -> str:
    """Among the passages that make none of the present points."""
    with project.current():
        analysis, points, strictness = project.analysis, project.points, project.settings.strictness
    taken = {(point.text.casefold(), point.topic) for point in points}
    found = [p for p in analysis.discovered(points, strictness, progress) if (p.text.casefold(), p.topic) not in taken]
    if not found:
        raise ArgoraError("No more key points were found: no further point is made by enough people.")
    progress("Saving", 0, 1)
    with project.current():
        description = f"Found {', '.join(f'“{point.text}”' for point in found)}"
        project.commit(revision, description, facts.points_fact(with_new(project, points, found)))
    return project.name
