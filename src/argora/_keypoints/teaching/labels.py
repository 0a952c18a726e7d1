"""Gather the labels that teach: a reviewer's or a coder's, an audit's, and a language model's."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from argora._keypoints.matching.scope_scores import ScopeScores
from argora._records.key_points import themes_above
from argora._records.responses import Response, Scope
from argora._statistics.audit_sample import Sample
from argora._statistics.tally import Labels
from argora._text.hashing import stable_hash

DecisionsOf = Callable[[int], Mapping[str, bool]]
"""From a response's index to a reviewer's decisions about it, by key point id."""


class Labelled(NamedTuple):
    """An `answer` of a scope with its `labels` by key point id. Those in `by_model` are a language model's.

    They sort by their `key` into an order that is as good as random.
    """

    key: int
    scope: Scope
    answer: int
    labels: Mapping[str, bool]
    by_model: frozenset[str]
    is_audited: bool


def labelled_answers(
    responses: Sequence[Response],
    scopes: Mapping[Scope, ScopeScores],
    decisions: DecisionsOf,
    audit: Labels,
    sample: Sample,
) -> list[Labelled]:
    """A person's label comes before a model's, and a yes to a point is a yes to its theme. Copies count once.

    An audit's yes says nothing of which answer it is about, so it teaches only if one meets the point.
    """
    audited, found = _by_row(scopes, audit, sample), dict[object, Labelled]()
    for scope, scored in scopes.items():
        above, has_passage = themes_above(scored.points), np.bincount(scored.owners, minlength=len(scored.rows)) > 0
        for answer, row in enumerate(scored.rows.tolist()):
            response, own = responses[row], {**audited.get(row, {}), **decisions(row)}
            if not (own or response.model_labels) or not has_passage[answer]:
                continue
            by_model = {p.id: response.model_labels[p.text] for p in scored.points if p.text in response.model_labels}
            by_model = _with_themes(by_model, above)
            own = _with_themes({id_: label for id_, label in own.items() if id_ in above}, above)
            if labels := by_model | own:
                name = response.author or response.id if row in audited else ""
                said = f"{scope} {name} {response.text} {sorted(labels.items())}"
                one = Labelled(
                    stable_hash(said), scope, answer, labels, frozenset(by_model.keys() - own), row in audited
                )
                found.setdefault(row if row in audited else said, one)
    return sorted(found.values(), key=lambda one: one.key)


def _by_row(scopes: Mapping[Scope, ScopeScores], audit: Labels, sample: Sample) -> dict[int, dict[str, bool]]:
    found: dict[int, dict[str, bool]] = defaultdict(dict)
    rows_of = {scope: set(scored.rows.tolist()) for scope, scored in scopes.items()} if audit else {}
    for id_, people in audit.items():
        met = [rows_of[scope] for scope, scored in scopes.items() if any(p.id == id_ for p in scored.points)]
        for person, label in people.items():
            rows = [row for row in sample.rows[person] if any(row in own for own in met)]
            for row in rows if len(rows) == 1 else ():
                found[row][id_] = label
    return found


def _with_themes(labels: Mapping[str, bool], above: Mapping[str, Sequence[str]]) -> dict[str, bool]:
    """Only a theme that has a label itself: its yeses alone would teach it to count everyone."""
    implied = {theme for id_, label in labels.items() if label for theme in above[id_]}
    return {id_: label or id_ in implied for id_, label in labels.items()}
