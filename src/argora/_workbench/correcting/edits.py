"""Each correction that a person can make, and the changes that it comes to."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from argora._errors import ArgoraError
from argora._storage.projects import Changes
from argora._text.characters import valid_text
from argora._workbench.correcting.texts import LinkType, Mark, Text
from argora._workbench.requests import Request

Outcome = tuple[str, Changes]


class AddComponent(Request):
    """`start` and `end` count code points, and grow to whole words."""

    kind: Literal["add"]
    start: int
    end: int
    type: str

    def outcome(self, text: Text, types: Collection[str]) -> Outcome:
        mark = Mark(type=_known(self.type, types), **_free(text, self.start, self.end))
        return _outcome(text, f"Added the {mark.type} {text.quoted(mark)}", {f"T{text.next_number()}": mark})


class _OfComponent(Request):
    component: str

    def mark_in(self, text: Text) -> Mark:
        return _existing(text, self.component)


class MoveEnds(_OfComponent):
    kind: Literal["move"]
    start: int
    end: int

    def outcome(self, text: Text, types: Collection[str]) -> Outcome:
        mark = self.mark_in(text).but(**_free(text, self.start, self.end, self.component))
        if text.paragraph_at(mark.start) != text.paragraph_of(self.component):
            raise ArgoraError("A component cannot move to another paragraph. Delete it, and add a new one.")
        return _outcome(text, f"Moved the ends of {text.quoted(mark)}", {self.component: mark})


class DeleteComponent(_OfComponent):
    """The links to it go too."""

    kind: Literal["delete"]

    def outcome(self, text: Text, types: Collection[str]) -> Outcome:
        mark = self.mark_in(text)
        loose = {id_: m.but(target=None, link=None) for id_, m in text.components.items() if m.target == self.component}
        return _outcome(text, f"Deleted the {mark.type} {text.quoted(mark)}", {self.component: None, **loose})


class Label(_OfComponent):
    """What is left out stays. An empty `actor` removes it. A component that becomes a premise stops being `main`."""

    kind: Literal["label"]
    type: str | None = None
    actor: Annotated[str, Field(max_length=200)] | None = None
    main: bool | None = None
    rejected: bool | None = None

    def outcome(self, text: Text, types: Collection[str]) -> Outcome:
        given = self.model_dump(exclude={"kind", "component"}, exclude_none=True)
        if self.type is not None:
            _known(self.type, types)
        if self.actor is not None:
            given["actor"] = " ".join(valid_text(self.actor).split()) or None
        if (mark := self.mark_in(text).but(**given)).type == "premise":
            if self.main:
                raise ArgoraError("A premise cannot be the main claim. Make it a claim first.")
            mark = mark.but(main=False)
        wordings = {
            "type": mark.type,
            "actor": f"the view of {mark.actor or 'no one'}",
            "main": "main" if mark.main else "not main",
            "rejected": "rejected" if mark.rejected else "not rejected",
        }
        description = f"Marked {text.quoted(mark)} as {', '.join(wordings[name] for name in given)}"
        return _outcome(text, description, {self.component: mark})


class SetLink(_OfComponent):
    """It takes the place of the component's earlier link."""

    kind: Literal["link"]
    target: str
    type: LinkType

    def outcome(self, text: Text, types: Collection[str]) -> Outcome:
        mark, target = self.mark_in(text).but(target=self.target, link=self.type), _existing(text, self.target)
        if fault := link_fault(text, self.component, self.target):
            raise ArgoraError(fault)
        description = f"Linked: {text.quoted(mark)} {self.type}s {text.quoted(target)}"
        return _outcome(text, description, {self.component: mark})


class RemoveLink(_OfComponent):
    kind: Literal["unlink"]

    def outcome(self, text: Text, types: Collection[str]) -> Outcome:
        mark = self.mark_in(text).but(target=None, link=None)
        return _outcome(text, f"Removed the link from {text.quoted(mark)}", {self.component: mark})


class Check(Request):
    """A person vouches for a paragraph: its components, the links from them, and that it has no others."""

    kind: Literal["check"]
    paragraph: int
    checked: bool = True

    def outcome(self, text: Text, types: Collection[str]) -> Outcome:
        if not 0 <= self.paragraph < len(text.paragraphs):
            raise ArgoraError(f"{text.id} has no paragraph {self.paragraph}. They are numbered from 0.")
        is_same = self.checked == (text.states.get(self.paragraph) == "checked")
        changes = {} if is_same else text.state_fact(self.paragraph, "checked" if self.checked else "edited")
        return f"Marked paragraph {self.paragraph + 1} as {'checked' if self.checked else 'not checked'}", changes


Correction = Annotated[
    AddComponent | MoveEnds | DeleteComponent | Label | SetLink | RemoveLink | Check, Field(discriminator="kind")
]


def link_fault(text: Text, source: str, target: str) -> str | None:
    if source == target:
        return "A component cannot link to itself. Choose another."
    if source in text.above(target):
        return f"{text.quoted(text.components[target])} already leads to this one, and links cannot form a circle."
    return None


def _outcome(text: Text, description: str, marks: Mapping[str, Mark | None]) -> Outcome:
    """The first of `marks` is the one that was edited. Its paragraph's state is among the changes, even if it stays."""
    if all(text.components.get(id_) == mark for id_, mark in marks.items()):
        return description, {}
    first = next(iter(marks))
    paragraph = text.paragraph_at((marks[first] or text.components[first]).start)
    changes = dict(text.state_fact(paragraph, text.states.get(paragraph, "edited")))
    for id_, mark in marks.items():
        changes |= text.component_fact(id_, mark)
    return description, changes


def _existing(text: Text, id_: str) -> Mark:
    if id_ not in text.components:
        raise ArgoraError(f"{text.id} has no component {id_!r}.")
    return text.components[id_]


def _known(type_: str, types: Collection[str]) -> str:
    if type_ not in types:
        raise ArgoraError(f"There is no type {type_!r}. There are: {', '.join(types)}.")
    return type_


def _free(text: Text, start: int, end: int, own: str | None = None) -> dict[str, Any]:
    start, end = text.whole_words(start, end)
    if others := [text.components[id_] for id_ in text.overlapping(start, end) if id_ != own]:
        raise ArgoraError(f"That overlaps {text.quoted(others[0])}. Shorten or delete that {others[0].type} first.")
    return {"start": start, "end": end}
