"""Divide documents into train, dev and test. Two annotations of one text never fall on both sides."""

import logging
from collections.abc import Collection, Sequence
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._inputs.corpora.reader import Corpus
from argora._records.documents import Document

_log = logging.getLogger(__name__)

_HELD_SHARE = 0.15


class Split(NamedTuple):
    """Training stops by its score on `dev`. `test` may be empty."""

    train: list[Document]
    dev: list[Document]
    test: list[Document]


def fixed_split(corpus: Corpus) -> Split:
    """The corpus's own parts if it has any. Else, and for a missing dev part, 15% of the texts, drawn by digest."""
    named = {
        part: {document.digest for document in corpus.documents if corpus.parts.get(document.id, "train") == part}
        for part in Split._fields
    }
    if shared := (named["train"] & named["dev"]) | ((named["train"] | named["dev"]) & named["test"]):
        _log.warning("Texts that are in two parts of the split are kept in the later one only: %d.", len(shared))
    test, dev = named["test"], named["dev"] - named["test"]
    rest = sorted(named["train"] - dev - test - {d.digest for d in corpus.documents if d.id in corpus.suggested})
    n_held = max(1, round(_HELD_SHARE * len(rest)))
    if not corpus.parts and len(rest) > 2:
        test, rest = set(rest[:n_held]), rest[n_held:]
    if not dev:
        dev, rest = set(rest[:n_held]), rest[n_held:]
    if not rest:
        raise ArgoraError(
            "Training needs at least two different texts outside the test part: one to learn from, and one to tell "
            "when to stop. A long text can be cut into several files."
        )
    return _split(corpus.documents, dev, test)


def folds(corpus: Corpus) -> list[Split]:
    """Leave one document out: each text is the test once, with the next as dev."""
    documents = corpus.documents
    digests = list(dict.fromkeys(document.digest for document in documents if document.id not in corpus.suggested))
    if len(digests) < 3:
        raise ArgoraError(
            f"Leaving one document out needs three different texts or more, and there are {len(digests)}."
        )
    return [_split(documents, {digests[(n + 1) % len(digests)]}, {test}) for n, test in enumerate(digests)]


def _split(documents: Sequence[Document], dev: Collection[str], test: Collection[str]) -> Split:
    split = Split([], [], [])
    for document in documents:
        (split.test if document.digest in test else split.dev if document.digest in dev else split.train).append(
            document
        )
    return split
