"""One row of the input, from the moment that it is read until it is counted."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import repeat
from operator import attrgetter, call
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn

from argora._records.arguments import MinedText
from argora._records.matches import HeldMatches, Match, PackedMatches

Status = Literal["matched", "unmatched", "non_answer", "empty", "excluded"]
TopicKind = Literal["question", "proposition"]
NOT_GIVEN, HIDDEN = "(not given)", "(hidden)"
WAVE = "wave"
"""The group that says in which wave of a survey a row was given."""
Bare = Literal["yes", "no", "none"]
STATUSES: tuple[Status, ...] = ("matched", "unmatched", "non_answer", "empty", "excluded")


class Scope(NamedTuple):
    """The responses of one topic and, if the user gave stances, of one stance."""

    topic: str | None
    stance: int | None


class Origin(NamedTuple):
    """What only the file tells of a row.

    `question` is what its column's heading asks. `pages` are the offsets at which a PDF's pages begin. `has_id` says
    whether its id is the file's own, and `cells` is a digest of its whole row, if these are known.
    """

    question: str | None = None
    pages: tuple[int, ...] = ()
    has_id: bool | None = None
    cells: str | None = None


NO_ORIGIN = Origin()


class Shared(dict[str, Any]):
    """A mapping that many rows have in common, and that therefore cannot be changed."""

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("Rows share this mapping. Change a copy of it.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Shared, (dict(self),)


_EMPTY = Shared()


def _nothing() -> Shared:
    return _EMPTY


@dataclass(frozen=True, kw_only=True, slots=True)
class Response:
    """One input row and what became of it.

    `near_misses` scored below the strictness. They and the `matches` may be made afresh each time that they are read.
    `copies` is the number of rows with this text, this one included.
    Rows with the same `campaign` are copies or near copies that many people sent.
    `stance` is 1 for the topic and -1 against it. `votes` are Polis's agrees and disagrees. Where claims are
    counted, `mined` has the row's claims and premises. An answer is `bare` if it says only "yes", "no" or "none".
    For a group column in which several could be ticked, `options` has those that were.

    By key point id, `decisions` are a reviewer's, and `audit` has the labels of this person if they were sampled.
    `model_labels` are a language model's, by the key point's wording. A row `is_coded` if a person gave a code to a
    text like it, so that it is an answer whatever it says.
    """

    id: str
    text: str
    status: Status = "unmatched"
    matches: tuple[Match, ...] = ()
    near_misses: tuple[Match, ...] = ()
    author: str | None = None
    topic: str | None = None
    stance: int | None = None
    groups: Mapping[str, str] = field(default_factory=_nothing)
    votes: tuple[int, int] | None = None
    reason: str | None = None
    copies: int = 1
    campaign: str | None = None
    weight: float | None = None
    rating: float | None = None
    decisions: Mapping[str, bool] = field(default_factory=_nothing)
    audit: Mapping[str, bool] = field(default_factory=_nothing)
    mined: MinedText | None = field(default=None, repr=False)
    bare: Bare | None = None
    options: Mapping[str, tuple[str, ...]] = field(default_factory=_nothing)
    model_labels: Mapping[str, bool] = field(default_factory=_nothing)
    is_coded: bool = False
    _stance_is_inferred: bool = field(default=False, repr=False)
    _origin: Origin = field(default=NO_ORIGIN, repr=False, compare=False)

    if TYPE_CHECKING:

        @property
        def _matches(self) -> HeldMatches: ...

        @property
        def _near_misses(self) -> HeldMatches: ...

    def _with(self, **changes: Any) -> "Response":
        """As `dataclasses.replace`, but several times as fast, and what is packed stays so."""
        changed = object.__new__(Response)
        deque(map(call, _SETTERS.values(), repeat(changed), _held(self)), maxlen=0)
        for name, value in changes.items():
            _SETTERS[name](changed, value)
        return changed

    @property
    def _scope(self) -> Scope:
        return Scope(self.topic, None if self._stance_is_inferred else self.stance)

    @property
    def _as_read(self) -> "Response":
        """Without what screening and scoring have added, or people's labels."""
        kept = "id", "text", "author", "topic", "groups", "votes", "reason", "weight", "rating", "mined", "_origin"
        own = {name: getattr(self, name) for name in (*kept, "model_labels", "is_coded")}
        return Response(**own, stance=self._scope.stance)

    @property
    def _is_scored(self) -> bool:
        """A bare answer is in the denominator, but it makes no point."""
        return self.answered and not self.bare

    @property
    def _claims(self) -> list[tuple[int, int]] | None:
        """The parts of the text that are scored, if not all of it is."""
        return [(claim.start, claim.end) for claim in self.mined.claims] if self.mined else None

    @property
    def answered(self) -> bool:
        return self.status in ("matched", "unmatched")


def _unpacking(name: str) -> str:
    """Let a slot hold packed matches, and give them as a tuple. The name that is returned gives what it holds."""
    slot = vars(Response)[name]

    def unpacked(response: Response) -> tuple[Match, ...]:
        return held.unpacked() if isinstance(held := slot.__get__(response), PackedMatches) else held

    setattr(Response, name, property(unpacked, slot.__set__))
    setattr(Response, f"_{name}", slot)
    return f"_{name}"


_SETTERS = {own.name: getattr(Response, own.name).__set__ for own in fields(Response)}
HELD_AS = {name: _unpacking(name) if name in ("matches", "near_misses") else name for name in _SETTERS}
"""For each field, the attribute that has it as it is held. A million rows have too many matches for an object each."""
_held = attrgetter(*HELD_AS.values())


def by_input_row(responses: Sequence[Response]) -> list[range]:
    """The places of each row's responses. A row with several questions has one for each, side by side."""
    rows: list[range] = []
    for place, response in enumerate(responses):
        last = [responses[earlier] for earlier in rows[-1]] if rows else []
        if last and last[0].id == response.id and all(other.topic != response.topic for other in last):
            rows[-1] = range(rows[-1].start, place + 1)
        else:
            rows.append(range(place, place + 1))
    return rows
