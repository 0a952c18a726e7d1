"""Each edit that a reviewer can make, as the request that names it and the changes that it comes to."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from argora._errors import ArgoraError
from argora._inputs.tables.cells import cell_text
from argora._records.key_points import KeyPoint, Kind, free_ids, lineage, points_by_scope
from argora._statistics.counting import check_strictness
from argora._storage.projects import Changes
from argora._workbench import facts
from argora._workbench.project import Project


def _tidied(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("needs at least one word")
    return " ".join(cell_text(text).split())


Wording = Annotated[str, Field(max_length=1000), AfterValidator(_tidied)]


class Outcome(NamedTuple):
    description: str
    changes: Changes


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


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
        if self.answer and topic is None:
            response = project.answers.responses[_rows_of(project, self.answer)[0]]
            topic = response.topic
            stance = stance or (response.stance if project.answers.stances_given else None)
        topics = {scope.topic for scope in scopes}
        point = KeyPoint(id="", text=self.text, topic=next(iter(topics)) if len(topics) == 1 else topic, stance=stance)
        if not any(points_by_scope([point], scopes).values()):
            raise ArgoraError("No answer has this topic and stance.")
        points = with_new(project, project.points, [point])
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
    also: Annotated[list[Wording], Field(max_length=100)] | None = None

    def outcome(self, project: Project) -> Outcome:
        old, others = project.point(self.key_point), [point for point in project.points if point.id != self.key_point]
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


class Merge(Request):
    """`key_point` goes into another, which then counts the answers of both."""

    kind: Literal["merge"]
    key_point: str
    into: str

    def outcome(self, project: Project) -> Outcome:
        gone, kept = project.point(self.key_point), project.point(self.into)
        _check_alike(project, gone, kept)
        if gone.stance and kept.stance and gone.stance != kept.stance:
            raise ArgoraError(
                "These key points take opposite sides. If one has the wrong side, change it under Reword."
            )
        if (gone.must_contain, gone.never_contain) != (kept.must_contain, kept.never_contain):
            raise ArgoraError("These key points have different rules, so one point cannot count for both.")
        if gone._lesson or kept._lesson:
            raise ArgoraError("An earlier run taught these key points apart. Put them under one theme instead.")
        parent = gone.parent if gone.id in lineage(project.points, kept.id) else kept.parent
        also = tuple(text for text in dict.fromkeys((*kept.also, gone.text, *gone.also)) if text != kept.text)
        described = " ".join(filter(None, (kept.description, gone.description))) or None
        both = replace(kept, also=also, parent=parent, description=described, examples=kept.examples + gone.examples)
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
            f"Merged “{gone.text}” into “{kept.text}”",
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
        parts = [
            KeyPoint(id=old.id, text=text, topic=old.topic, stance=old.stance, parent=old.parent) for text in self.texts
        ]
        points = with_new(project, _without(project.points, old), parts)

        def inherited(_: str, labels: Mapping[str, bool]) -> dict[str, bool]:
            return {} if labels[old.id] else {part.id: False for part in points[-len(parts) :]}

        changes = {**facts.points_fact(points), **_relabelled(project, {old.id}, inherited, _dropped)}
        return Outcome(f"Split “{old.text}” into {', '.join(f'“{text}”' for text in self.texts)}", changes)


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
                raise ArgoraError(f"“{parent.text}” is itself under “{point.text}”. Move it out first.")
        points = [replace(p, parent=parent.id if parent else None) if p == point else p for p in project.points]
        return Outcome(
            f"Put “{point.text}” " + (f"under “{parent.text}”" if parent else "at the top"), facts.points_fact(points)
        )


class Delete(Request):
    """The points under it move up."""

    kind: Literal["delete"]
    key_point: str

    def outcome(self, project: Project) -> Outcome:
        point = project.point(self.key_point)
        forgotten = _relabelled(project, {point.id}, _dropped, _dropped)
        return Outcome(f"Deleted “{point.text}”", {**facts.points_fact(_without(project.points, point)), **forgotten})


class Decide(Request):
    """Whether an answer, given by its key, makes a point. Null leaves it to the model again."""

    kind: Literal["decide"]
    answer: str
    key_point: str
    label: bool | None

    def outcome(self, project: Project) -> Outcome:
        point, rows = project.point(self.key_point), _rows_of(project, self.answer)
        if not set(rows).intersection(project.answers.tally.rows_meeting(point).tolist()):
            raise ArgoraError("This answer and this key point have different topics or sides.")
        labels = {**project.decided.get(self.answer, {}), point.id: self.label}
        text = " ".join(project.answers.responses[rows[0]].text.split())
        verb = {True: "makes", False: "does not make", None: "is left to the model for"}[self.label]
        return Outcome(
            f"“{text if len(text) < 60 else text[:59] + '…'}” {verb} “{point.text}”",
            {("decisions", self.answer): {id_: label for id_, label in labels.items() if label is not None} or None},
        )


class Audit(Request):
    """For the audit: all the key points that a sampled person makes."""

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
        labels = {point.id: point.id in self.key_points for point in drawn[self.person]}
        return Outcome(
            f"Labelled number {list(drawn).index(self.person) + 1} of the audit", {("audit", self.person): labels}
        )


class Configure(Request):
    """Change those settings that are given."""

    kind: Literal["configure"]
    title: Wording | None = None
    strictness: float | None = None
    audit_size: Annotated[int, Field(ge=30, le=1_000_000)] | None = None
    redacted: bool | None = None
    show_contacts: bool | None = None
    show_ids: bool | None = None
    min_group: Annotated[int, Field(ge=0, le=1_000_000)] | None = None

    def outcome(self, project: Project) -> Outcome:
        given = self.model_dump(exclude={"kind"}, exclude_none=True)
        given |= {} if self.strictness is None else {"strictness": check_strictness(self.strictness)}
        changed = {name: value for name, value in given.items() if value != getattr(project.settings, name)}
        names = {"audit_size": "the audit's size", "redacted": "masking", "min_group": "the smallest group"}
        names |= {"show_contacts": "contact details in the report", "show_ids": "ids in the report"}
        said = (
            f"{names.get(n, f'the {n}')} to {('off', 'on')[v] if isinstance(v, bool) else v}"
            for n, v in changed.items()
        )
        return Outcome(
            f"Set {', '.join(said)}", facts.settings_fact(replace(project.settings, **changed)) if changed else {}
        )


class Rescore(Request):
    """Score the answers with the workbench's model, in place of the one whose scores are stored."""

    kind: Literal["rescore"]

    def outcome(self, project: Project) -> Outcome:
        old, new = project.answers.model, project.matcher
        if old.identity == new.identity:
            return Outcome("", {})
        changes, counted = project.rescored()
        n_moved = len({(p.id, p.people) for p in counted} - {(p.id, p.people) for p in project.counts()})
        models = f"{new.name} ({new.identity}) in place of {old.name} ({old.identity})"
        return Outcome(f"Scored again with {models}: {n_moved} of {len(counted)} counts changed", changes)


Edit = Annotated[
    Add | Reword | Merge | Split | Nest | Delete | Decide | Audit | Configure | Rescore, Field(discriminator="kind")
]


def with_new(project: Project, points: Sequence[KeyPoint], new: Sequence[KeyPoint]) -> list[KeyPoint]:
    """The new points come last, each with an id and, under a proposition, a side."""
    ids, together = free_ids({point.id for point in (*project.points, *points)}), list(points)
    for point in new:
        _check_new(together, point)
        together.append(replace(point, id=next(ids)))
    return project.analysis.completed(together)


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


def _rows_of(project: Project, key: str) -> list[int]:
    scoring = project.scoring
    if not (rows := [row for row in scoring.copies.get(key, ()) if scoring.answers.responses[row]._is_scored]):
        raise ArgoraError(f"There is no answer with the key {key!r} that could make a point.")
    return rows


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
