"""Each edit that a reviewer can make, as the request that names it and the changes that it comes to."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from argora._statistics.counting import check_strictness
from argora._text.characters import searchable
from argora._workbench import facts
from argora._workbench.frame_edits import Add, Choose, Delete, Describe, Merge, Nest, Rename, Reword, Split
from argora._workbench.label_edits import Audit, Decide
from argora._workbench.project import Project
from argora._workbench.requests import Outcome, Request, Wording


class Configure(Request):
    """Change those settings that are given."""

    kind: Literal["configure"]
    title: Wording | None = None
    strictness: float | None = None
    audit_size: Annotated[int, Field(ge=30, le=1_000_000)] | None = None
    redacted: bool | None = None
    find_names: bool | None = None
    show_contacts: bool | None = None
    show_ids: bool | None = None
    min_group: Annotated[int, Field(ge=0, le=1_000_000)] | None = None

    def outcome(self, project: Project) -> Outcome:
        given = self.model_dump(exclude={"kind"}, exclude_none=True)
        given |= {} if self.strictness is None else {"strictness": check_strictness(self.strictness)}
        changed = {name: value for name, value in given.items() if value != getattr(project.settings, name)}
        names = {"audit_size": "the audit's size", "redacted": "masking", "min_group": "the smallest group"}
        names |= {"show_contacts": "contact details in the report", "show_ids": "ids in the report"}
        names |= {"find_names": "the search for names"}
        said = (
            f"{names.get(n, f'the {n}')} to {('off', 'on')[v] if isinstance(v, bool) else v}"
            for n, v in changed.items()
        )
        return Outcome(
            f"Set {', '.join(said)}", facts.settings_fact(replace(project.settings, **changed)) if changed else {}
        )


class Mask(Request):
    """Whether a word or phrase is masked as a person's name. Null leaves it to the model again."""

    kind: Literal["mask"]
    name: Wording
    is_name: bool | None

    def outcome(self, project: Project) -> Outcome:
        names = {n: is_name for n, is_name in project.settings.names.items() if searchable(n) != searchable(self.name)}
        names |= {} if self.is_name is None else {self.name: self.is_name}
        verb = {True: "is masked", False: "is not masked", None: "is left to the model"}[self.is_name]
        return Outcome(f"“{self.name}” {verb}", facts.settings_fact(replace(project.settings, names=names)))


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
    Add
    | Reword
    | Rename
    | Describe
    | Choose
    | Merge
    | Split
    | Nest
    | Delete
    | Decide
    | Audit
    | Configure
    | Mask
    | Rescore,
    Field(discriminator="kind"),
]
