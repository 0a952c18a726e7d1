"""Choose the labels of a text's spans and the links between them together, so that they form trees that make sense."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

RELATIONS = ("support", "attack")

_ROUNDS = 2
_UNSEEN = 1e-3


class Trees(NamedTuple):
    """For each span. A `target` of -1 is no link. Scores are probabilities."""

    labels: np.ndarray
    label_scores: np.ndarray
    targets: np.ndarray
    relations: np.ndarray
    link_scores: np.ndarray


def grow(labels: np.ndarray, links: np.ndarray, roots: np.ndarray, targets: np.ndarray, allowed: np.ndarray) -> Trees:
    """From the network's scores for `labels` (spans, labels), `links` (spans, targets, relations) and no link (spans,).

    `allowed` (labels, labels + 1) says what each label is linked to in the training data, the last being nothing.
    """
    rows, fits = np.arange(len(labels)), np.maximum(allowed, _UNSEEN)
    own = softmax(labels.astype(np.float64), axis=1)
    pooled = np.where(targets >= 0, np.logaddexp.reduce(links, axis=2), -np.inf)
    choices = softmax(np.column_stack([pooled, roots]).astype(np.float64), axis=1)

    # Each span's label must suit the spans that it may point to, and those that may point to it.
    belief = own
    for _ in range(_ROUNDS):
        outward = _fit(belief, targets, fits) * choices[..., None]
        suited = _shares(own * outward.sum(axis=1))
        chosen = _shares((outward * own[:, None]).sum(axis=2))[:, :-1, None]
        inward = np.ones_like(own)
        np.multiply.at(inward, targets, 1 - chosen + chosen * (suited @ fits[:, :-1])[:, None])
        belief = _shares(suited * inward)

    best = belief.argmax(axis=1)
    odds = _fit(np.eye(own.shape[1])[best], targets, allowed)[rows, :, best] * choices
    columns = _without_cycles(odds, targets)
    linked = np.minimum(columns, targets.shape[1] - 1)
    heads = np.where(columns == linked, targets[rows, linked], -1)
    return Trees(best, belief[rows, best], heads, links[rows, linked].argmax(axis=1), choices[rows, columns])


def _fit(belief: np.ndarray, targets: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """How well each label suits each choice of target, shaped (spans, targets + 1, labels)."""
    unlinked = np.broadcast_to(fits[:, -1], (len(belief), 1, len(fits)))
    return np.concatenate([belief[targets] @ fits[:, :-1].T, unlinked], axis=1)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def _without_cycles(odds: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each span's likeliest column that closes no cycle. The surest spans choose first."""
    no_link = targets.shape[1]
    columns, root_of = np.full(len(odds), no_link), list(range(len(odds)))

    def root(span: int) -> int:
        while root_of[span] != span:
            root_of[span] = root_of[root_of[span]]
            span = root_of[span]
        return span

    for span in np.argsort(-odds.max(axis=1), kind="stable").tolist():
        for column in np.argsort(-odds[span], kind="stable").tolist():
            if column == no_link or not odds[span, column]:
                break
            if (top := root(int(targets[span, column]))) != span:
                columns[span], root_of[span] = column, top
                break
    return columns
