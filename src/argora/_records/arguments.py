"""The claims and premises found in a text, and the links between them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

CLAIMS = ("claim", "major-claim")
FLAGS = ("main", "rejected")
"""The fields of a component that brat holds as attributes without a value."""
VOICE, LEGAL_TYPE = "voice", "legal-type"
"""The attributes that say what kind of holder a view has, and what kind of legal argument it is part of."""


@dataclass(frozen=True, kw_only=True)
class Component:
    """The passage from `start` to `end` is of this `type`, with probability `score`. `actor` is whose view it is.

    A `main` claim is the thesis, or a holding. The writer reports a `rejected` view in order to deny it.

    `words` holds (start, end, weight) for its words and those that introduce it. With `context`, the weights add up
    to the type's lead over the next likeliest, in log odds.
    """

    id: str
    type: str
    start: int
    end: int
    score: float
    text: str
    actor: str | None = None
    main: bool = False
    rejected: bool = False
    attributes: Mapping[str, str] = field(default_factory=dict)
    words: tuple[tuple[int, int, float], ...] = field(default=(), repr=False)
    context: float | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Link:
    """The component `source` is for ("support") or against ("attack") the component `target`."""

    source: str
    target: str
    type: str
    score: float


class Branch(NamedTuple):
    """A component in a tree, with the link to its parent."""

    component: Component
    link: Link | None
    depth: int


@dataclass(frozen=True, kw_only=True)
class MinedText:
    """`pages` are the offsets at which a PDF's pages begin. `excluded` says why a document was not read."""

    id: str
    text: str = field(repr=False)
    components: tuple[Component, ...] = ()
    relations: tuple[Link, ...] = ()
    pages: tuple[int, ...] = ()
    excluded: str | None = None

    @property
    def claims(self) -> tuple[Component, ...]:
        """Without those that the writer rejects."""
        return tuple(component for component in self.components if component.type in CLAIMS and not component.rejected)

    def _page_of(self, offset: int) -> int | None:
        return bisect_right(self.pages, offset) or None

    def _trees(self, tops: Sequence[Component] | None = None) -> Iterator[Branch]:
        """Each of `tops`, by default the components that link to nothing, followed by all that bears on it."""
        if tops is None:
            linked = {link.source for link in self.relations}
            tops = [component for component in self.components if component.id not in linked]
        waiting, seen = [Branch(top, None, 0) for top in reversed(tops)], set()
        while waiting:
            if (branch := waiting.pop()).component.id not in seen:
                seen.add(branch.component.id)
                yield branch
                waiting += [Branch(*child, branch.depth + 1) for child in self._children[branch.component.id][::-1]]

    @cached_property
    def _children(self) -> Mapping[str, list[tuple[Component, Link]]]:
        by_id, children = {component.id: component for component in self.components}, defaultdict(list)
        for link in self.relations:
            children[link.target].append((by_id[link.source], link))
        return children
