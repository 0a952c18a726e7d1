"""Look for more key points, as a job."""

from argora._errors import ArgoraError
from argora._keypoints.discovery.search import Request
from argora._progress import Progress
from argora._workbench import facts
from argora._workbench.project import Project


def find_more(project: Project, revision: int, progress: Progress) -> str:
    """Only those that are new."""
    with project.current():
        analysis, points, strictness = project.analysis, project.points, project.settings.strictness
    found = analysis.discovered(points, Request(strictness), progress)
    if not found:
        raise ArgoraError("No more key points were found: no further point is made by enough people.")
    progress("Saving", 0, 1)
    with project.current():
        description = f"Found {', '.join(f'“{point.text}”' for point in found)}"
        project.commit(revision, description, facts.points_fact(analysis.completed([*points, *found])))
    return project.name
