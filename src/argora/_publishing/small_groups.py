"""Hide groups that are too small to show, and whatever on the rows would single out their people."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from argora._records.responses import HIDDEN, NOT_GIVEN, WAVE, Response, Scope

_Groups = dict[str, set[object]]
"""The people in each group of one column."""


def with_small_groups_hidden(responses: Sequence[Response], fewest: int) -> list[Response]:
    """Within each topic and stance. More groups are hidden until no `fewest` people can be told by subtraction.

    That could be from the total, or from a group of another column, as a ward from its region. What is hidden for one
    of a person's answers is hidden for all, since their author ties them together.
    """
    columns = dict.fromkeys((column for response in responses for column in response.groups), NOT_GIVEN)
    responses = [response._with(groups={**columns, **response.groups}) for response in responses]
    single = [column for column in columns if not any(column in response.options for response in responses)]
    while True:
        responses = _hidden_by_scope(responses, fewest, single)
        secret = {(r.author, c) for r in responses if r.answered and r.author for c in single if r.groups[c] == HIDDEN}
        if not any((r.author, c) in secret and r.groups[c] != HIDDEN for r in responses for c in single):
            return responses
        responses = [
            r._with(groups={c: HIDDEN if (r.author, c) in secret else value for c, value in r.groups.items()})
            for r in responses
        ]


def to_withhold(responses: Sequence[Response], fewest: int) -> tuple[list[str], bool]:
    """The columns that rows cannot show, and whether they cannot show their weights.

    What rows do show must be shared by `fewest` people. Earlier columns are kept first, and before them
    the waves, which the order of the rows often tells anyway.
    """

    def is_telling(key: Callable[[Response], Hashable]) -> bool:
        classes: dict[Scope, dict[Hashable, set[object]]] = defaultdict(lambda: defaultdict(set))
        for index, response in enumerate(responses):
            if response.answered:
                classes[response._scope][key(response)].add(response.author or index)
        return any(len(theirs) > 1 and min(map(len, theirs.values())) < fewest for theirs in classes.values())

    kept: list[str] = []
    withheld = []
    columns = dict.fromkeys(column for response in responses for column in response.groups)
    for column in sorted(columns, key=WAVE.__ne__):
        kept.append(column)
        if is_telling(lambda response: tuple(response.groups[name] for name in kept)):
            withheld.append(kept.pop())
    has_groups = bool(kept or withheld)
    return withheld, has_groups and is_telling(lambda r: (r.weight, *(r.groups[name] for name in kept)))


def withholding(response: Response, columns: Sequence[str], *, weight: bool) -> Response:
    """A row without an answer is in no figure, so it keeps nothing."""
    gone = columns if response.answered else list(response.groups)
    return response._with(
        groups={column: HIDDEN if column in gone else value for column, value in response.groups.items()},
        options={column: theirs for column, theirs in response.options.items() if column not in gone},
        weight=None if weight or (response.groups and not response.answered) else response.weight,
    )


def without_run_names(given: Iterable[Response], shown: Iterable[Response]) -> Iterator[Response]:
    """In a comparison, a row's id, author and campaign name its run. If its wave is hidden, they are numbered."""
    numbers = defaultdict[str, dict[str, int]](dict)

    def number(kind: str, name: str) -> int:
        return numbers[kind].setdefault(name, len(numbers[kind]) + 1)

    for old, new in zip(given, shown, strict=True):
        if new.answered and new.groups.get(WAVE) == HIDDEN and old.id.startswith(f"{old.groups.get(WAVE)}/"):
            author = new.author and f"{HIDDEN} #{number('author', new.author)}"
            campaign = new.campaign and f"{HIDDEN}/c{number('campaign', new.campaign)}"
            new = new._with(id=f"{HIDDEN}/{number('id', new.id)}", author=author, campaign=campaign)
        yield new


def _hidden_by_scope(responses: Sequence[Response], fewest: int, single: Sequence[str]) -> list[Response]:
    people: dict[Scope, dict[str, _Groups]] = defaultdict(lambda: defaultdict(lambda: defaultdict(set)))
    for index, response in enumerate(responses):
        for column, value in response.groups.items() if response.answered else ():
            for name in response.options.get(column, (value,)):
                people[response._scope][column][name].add(response.author or index)
    shown = {scope: _shown(columns, fewest, single) for scope, columns in people.items()}

    def cleaned(response: Response) -> Response:
        theirs = shown.get(response._scope, {})
        options = {
            column: tuple(sorted({name if name in theirs.get(column, ()) else HIDDEN for name in ticked}))
            for column, ticked in response.options.items()
        }
        groups = {c: value if value in theirs.get(c, ()) else HIDDEN for c, value in response.groups.items()}
        return response._with(groups=groups | {c: ", ".join(names) for c, names in options.items()}, options=options)

    return list(map(cleaned, responses))


def _shown(columns: Mapping[str, _Groups], fewest: int, single: Sequence[str]) -> dict[str, _Groups]:
    shown = {}
    for column, groups in columns.items():
        hidden, shown[column] = set(groups.pop(HIDDEN, ())), _Groups()
        for value in sorted(groups, key=lambda value: (len(groups[value]), value)):
            if len(groups[value]) < fewest or (column in single and 0 < len(hidden) < fewest):
                hidden |= groups[value]
            else:
                shown[column][value] = groups[value]
    while found := next(_giving_away(shown, fewest), None):
        del shown[found[0]][found[1]]
    return shown


def _giving_away(shown: Mapping[str, _Groups], fewest: int) -> Iterator[tuple[str, str]]:
    """The smallest of the groups that lie within a group of another column, and leave only a few of its people."""
    for inner, outer in permutations(shown, 2):
        homes, within = defaultdict[object, list[str]](list), defaultdict[str, list[str]](list)
        for value, people in shown[outer].items():
            for person in people:
                homes[person].append(value)
        for value, people in shown[inner].items():
            for home in homes[next(iter(people))]:
                within[home] += [value] * (people <= shown[outer][home])
        for home, values in sorted(within.items()):
            if values and 0 < len(shown[outer][home].difference(*map(shown[inner].__getitem__, values))) < fewest:
                yield inner, values[0]
