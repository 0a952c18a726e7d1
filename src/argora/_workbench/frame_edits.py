"""The edits to a code frame."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from argora._errors import ArgoraError
from argora._inputs.key_points import parse_terms
from argora._keypoints.topics import points_for
from argora._records.key_points import KeyPoint, Kind, free_ids, lineage, points_by_scope
from argora._storage.projects import Changes
from argora._workbench import facts
from argora._workbench.project import Project
from argora._workbench.requests import Outcome, Request, Wording

_Wordings = Annotated[list[Wording], Field(max_length=100)]


class Add(Request):
    """A new key point. The `answer` that it was made from, given by its key, is confirmed as making it."""

    kind: Literal["add"]
    text: Wording
    topic: str | None = None
    stance: Literal[1, -1] | None = None
    answer: str | None = None

    def outcome(self, project: Project) -> Outcome:
        scopes, topic = project.answers.rows, self.topic
        stance: int | None = self.stance
        copies = [project.answers.responses[row] for row in project.rows_with(self.answer)] if self.answer else []
        if response := next((copy for copy in copies if topic in (None, copy.topic)), None):
            topic = response.topic
            stance = stance or (response.stance if project.answers.stances_given else None)
        topics = {scope.topic for scope in scopes}
        point = KeyPoint(id="", text=self.text, topic=next(iter(topics)) if len(topics) == 1 else topic, stance=stance)
        if not any(points_by_scope([point], scopes).values()):
            raise ArgoraError("No answer has this topic and stance.")
        each = points_for(project.answers.responses, [point]) if len(topics) > 1 else [point]
        points = with_new(project, project.points, each)
        confirmed = (
            {("decisions", self.answer): {**project.decided.get(self.answer, {}), points[-1].id: True}}
            if self.answer
            else {}
        )
        return Outcome(f"Added “{self.text}”", {**facts.points_fact(points), **confirmed})


class Reword(Request):
    """Answers are then matched to the new wording, and to the other wordings in `also`. `stance` changes its side.

    `counts` changes its kind. Otherwise a kind that followed from the old wording follows from the new.
    """

    kind: Literal["reword"]
    stance: Literal[1, -1] | None = None
    counts: Kind | None = None
    key_point: str
    text: Wording
    also: _Wordings | None = None

    def outcome(self, project: Project) -> Outcome:
        old, others = _apart(project, self.key_point)
        also = tuple(text for text in dict.fromkeys(old.also if self.also is None else self.also) if text != self.text)
        new = replace(old, text=self.text, also=also, discovered=old.discovered and self.text == old.text)
        if self.stance not in (None, old.stance):
            if project.answers.stances_given or not old.stance:
                raise ArgoraError("Only a side that Argora inferred can be changed.")
            new = replace(new, stance=self.stance)
        _check_new(others, new)
        if self.counts:
            new = replace(new, kind=self.counts)
        elif (
            new.text not in old._wordings and old.kind == project.analysis.completed([replace(old, kind=None)])[0].kind
        ):
            new = replace(new, kind=None)
        if new.kind != old.kind:
            new = project.analysis.completed([new if project.answers.stances_given else replace(new, stance=None)])[0]
        return Outcome(f"Reworded “{old.text}” as “{new.text}”", facts.points_fact([*others, new]))


class Rename(Request):
    """Change what a point is shown as, and no figure. Without a `label` it is shown by its wording again."""

    kind: Literal["rename"]
    key_point: str
    label: Wording | None = None

    def outcome(self, project: Project) -> Outcome:
        old, others = _apart(project, self.key_point)
        new = replace(old, label=None if self.label == old.text else self.label)
        _check_new([replace(p, text=p.name) for p in others], replace(new, text=new.name))
        return Outcome(f"Renamed “{old.name}” as “{new.name}”", facts.points_fact([*others, new]) if new != old else {})


class Describe(Request):
    """A point's description, examples and rules, which all bear on what it counts. What is left out is cleared."""

    kind: Literal["describe"]
    key_point: str
    description: Wording | None = None
    examples: _Wordings = []  # noqa: RUF012
    must_contain: _Wordings = []  # noqa: RUF012
    never_contain: _Wordings = []  # noqa: RUF012

    def outcome(self, project: Project) -> Outcome:
        old, others = _apart(project, self.key_point)
        rules: dict[str, Any] = {name: parse_terms(getattr(self, name)) for name in ("must_contain", "never_contain")}
        new = replace(old, description=self.description, examples=tuple(self.examples), **rules)
        _ = project.analysis  # Stored scores cannot follow a rule.
        return Outcome(f"Described “{old.name}”", facts.points_fact([*others, new]) if new != old else {})


class Choose(Request):
    """Accept or reject one of the candidates that "find more" has offered."""

    kind: Literal["choose"]
    candidate: str
    accept: bool

    def outcome(self, project: Project) -> Outcome:
        offered = facts.candidates_in(project.store.facts)
        if not (chosen := next((one for one in offered if one.point.id == self.candidate), None)):
            raise ArgoraError(f"There is no candidate {self.candidate!r}.")
        rest, point = facts.candidates_fact(one for one in offered if one is not chosen), chosen.point
        if not self.accept:
            return Outcome(f"Rejected “{point.text}”", {**rest, ("rejected", facts.candidate_key(point)): True})
        parent = next((p.id for p in project.points if (p.text, p.topic) == (chosen.theme, point.topic)), None)
        points = with_new(project, project.points, [replace(point, parent=parent)])
        return Outcome(f"Added “{point.text}”", {**rest, **facts.points_fact(points)})


class Merge(Request):
    """`key_point` goes into another, which then counts the answers of both."""

    kind: Literal["merge"]
    key_point: str
    into: str

    def outcome(self, project: Project) -> Outcome:
        gone, kept = project.point(self.key_point), project.point(self.into)
        _check_alike(project, gone, kept)
        if (gone.kind, kept.kind) == ("theme", "point"):
            raise ArgoraError("A point counts fewer people than a theme. Merge the point into the theme instead.")
        if gone.stance and kept.stance and gone.stance != kept.stance:
            raise ArgoraError(
                "These key points take opposite sides. If one has the wrong side, change it under Reword."
            )
        if (gone.must_contain, gone.never_contain) != (kept.must_contain, kept.never_contain):
            raise ArgoraError("These key points have different rules, so one point cannot count for both.")
        if gone._lesson or kept._lesson:
            raise ArgoraError("An earlier run taught these key points apart. Put them under one theme instead.")
        parent = gone.parent if gone.id in lineage(project.points, kept.id) else kept.parent
        wordings = dict.fromkeys((*kept.also, *replace(gone, examples=())._wordings))
        also = tuple(text for text in wordings if text != kept.text)
        both = replace(kept, also=also, parent=parent, examples=kept.examples + gone.examples)
        others = [
            replace(p, parent=kept.id) if p.parent == gone.id else p for p in project.points if p not in (gone, kept)
        ]

        def merged(key: str, labels: Mapping[str, bool]) -> dict[str, bool]:
            """A yes to either is a yes. A no to one stands, unless the answer is counted under the other."""
            if labels.get(gone.id) or labels.get(kept.id):
                return {kept.id: True}
            return {} if key in counted else {kept.id: False}

        def merged_audit(_: str, labels: Mapping[str, bool]) -> dict[str, bool]:
            """Keeping a yes where a no is dropped would bias the sample."""
            return {kept.id: labels[gone.id] or labels[kept.id]} if gone.id in labels and kept.id in labels else {}

        keys = project.scoring.keys
        counted = {keys[row] for row in project.rows_making({gone.id, kept.id})}
        return Outcome(
            f"Merged “{gone.name}” into “{kept.name}”",
            {
                **facts.points_fact([*others, both]),
                **_relabelled(project, {gone.id, kept.id}, merged, merged_audit),
            },
        )


class Split(Request):
    """New points take the place of one. A reviewer's no holds for each, but a yes and the audit must be given again."""

    kind: Literal["split"]
    key_point: str
    texts: Annotated[list[Wording], Field(min_length=2, max_length=20)]

    def outcome(self, project: Project) -> Outcome:
        old = project.point(self.key_point)
        kept = {name: getattr(old, name) for name in ("topic", "stance", "parent", "must_contain", "never_contain")}
        parts = [KeyPoint(id=old.id, text=text, **kept) for text in self.texts]
        points = with_new(project, _without(project.points, old), parts)

        def inherited(_: str, labels: Mapping[str, bool]) -> dict[str, bool]:
            return {} if labels[old.id] else {part.id: False for part in points[-len(parts) :]}

        changes = {**facts.points_fact(points), **_relabelled(project, {old.id}, inherited, _dropped)}
        return Outcome(f"Split “{old.name}” into {', '.join(f'“{text}”' for text in self.texts)}", changes)


class Nest(Request):
    """Put a point under another, or at the top."""

    kind: Literal["nest"]
    key_point: str
    parent: str | None = None

    def outcome(self, project: Project) -> Outcome:
        point, parent = project.point(self.key_point), project.point(self.parent) if self.parent else None
        if parent:
            _check_alike(
                project,
                point,
                replace(parent, stance=parent.stance or point.stance) if parent.kind == "theme" else parent,
            )
            if point.id in lineage(project.points, parent.id):
                raise ArgoraError(f"“{parent.name}” is itself under “{point.name}”. Move it out first.")
        points = [replace(p, parent=parent.id if parent else None) if p == point else p for p in project.points]
        return Outcome(
            f"Put “{point.name}” " + (f"under “{parent.name}”" if parent else "at the top"), facts.points_fact(points)
        )


class Delete(Request):
    """The points under it move up."""

    kind: Literal["delete"]
    key_point: str

    def outcome(self, project: Project) -> Outcome:
        point = project.point(self.key_point)
        forgotten = _relabelled(project, {point.id}, _dropped, _dropped)
        return Outcome(f"Deleted “{point.name}”", {**facts.points_fact(_without(project.points, point)), **forgotten})


def with_new(project: Project, points: Sequence[KeyPoint], new: Sequence[KeyPoint]) -> list[KeyPoint]:
    """The new points come last, each with an id and, under a proposition, a side."""
    ids, together = free_ids({point.id for point in (*project.points, *points)}), list(points)
    for point in new:
        _check_new(together, point)
        together.append(replace(point, id=next(ids)))
    return project.analysis.completed(together)


def _apart(project: Project, id_: str) -> tuple[KeyPoint, list[KeyPoint]]:
    return project.point(id_), [point for point in project.points if point.id != id_]


def _check_new(points: Sequence[KeyPoint], new: KeyPoint) -> None:
    if any(
        (p.text.casefold(), p.topic) == (new.text.casefold(), new.topic) and new.stance in (None, p.stance)
        for p in points
    ):
        raise ArgoraError(f"There is a key point “{new.text}” already.")


def _check_alike(project: Project, one: KeyPoint, other: KeyPoint) -> None:
    if one.id == other.id:
        raise ArgoraError("Choose two different key points.")
    if one.topic != other.topic or (project.answers.stances_given and one.stance != other.stance):
        raise ArgoraError("These key points are counted among different people: their topics or sides differ.")


def _without(points: Sequence[KeyPoint], gone: KeyPoint) -> list[KeyPoint]:
    return [replace(p, parent=gone.parent) if p.parent == gone.id else p for p in points if p.id != gone.id]


_Relabel = Callable[[str, Mapping[str, bool]], Mapping[str, bool]]


def _dropped(key: str, labels: Mapping[str, bool]) -> dict[str, bool]:
    return {}


def _relabelled(project: Project, ids: Collection[str], decisions: _Relabel, audit: _Relabel) -> Changes:
    """Wherever there is a label for one of these points, what the functions give takes the place of them all."""
    return {
        (kind, key): {**{id_: label for id_, label in labels.items() if id_ not in ids}, **relabel(key, labels)} or None
        for kind, theirs, relabel in (("decisions", project.decided, decisions), ("audit", project.sheets, audit))
        for key, labels in theirs.items()
        if any(id_ in labels for id_ in ids)
    }
