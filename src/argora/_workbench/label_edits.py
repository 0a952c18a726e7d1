"""The edits by which a person labels answers."""

from typing import Literal

from argora._errors import ArgoraError
from argora._records.key_points import themes_above
from argora._workbench.project import Project
from argora._workbench.requests import Outcome, Request


class Decide(Request):
    """Whether an answer, given by its key, makes a point. Null leaves it to the model again."""

    kind: Literal["decide"]
    answer: str
    key_point: str
    label: bool | None

    def outcome(self, project: Project) -> Outcome:
        point, rows = project.point(self.key_point), project.rows_with(self.answer)
        if not set(rows).intersection(project.answers.tally.rows_meeting(point).tolist()):
            raise ArgoraError("This answer and this key point have different topics or sides.")
        labels = {**project.decided.get(self.answer, {}), point.id: self.label}
        text = " ".join(project.answers.responses[rows[0]].text.split())
        verb = {True: "makes", False: "does not make", None: "is left to the model for"}[self.label]
        return Outcome(
            f"“{text if len(text) < 60 else text[:59] + '…'}” {verb} “{point.name}”",
            {("decisions", self.answer): {id_: label for id_, label in labels.items() if label is not None} or None},
        )


class Audit(Request):
    """For the audit: all the key points that a sampled person makes. Whoever makes a point raises its theme."""

    kind: Literal["audit"]
    person: str
    key_points: list[str]

    def outcome(self, project: Project) -> Outcome:
        sample = project.answers.sample
        drawn = {sample.keys[p]: met for p, met in sample.drawn(project.settings.audit_size, project.points).items()}
        if self.person not in drawn:
            raise ArgoraError("This person is not in the audit's sample.")
        if stray := set(self.key_points) - {point.id for point in drawn[self.person]}:
            raise ArgoraError(f"This person's answers do not meet a key point {min(stray)!r}.")
        above = themes_above(project.points)
        made = {*self.key_points, *(theme for id_ in self.key_points for theme in above[id_])}
        labels = {point.id: point.id in made for point in drawn[self.person]}
        return Outcome(
            f"Labelled number {list(drawn).index(self.person) + 1} of the audit", {("audit", self.person): labels}
        )
