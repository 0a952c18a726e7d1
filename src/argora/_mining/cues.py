"""The words that get most attention, and what each signals."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from argora._inputs.corpora.tags import label_of
from argora._mining.sequences import TokenSequence
from argora._models.taggers.tagger import Tagged

_FEWEST_USES = 5
_KNOWN_SHARE = 0.1
_REACH = 3
"""A cue that stands outside a span signals one that begins within so many tokens."""
_BEFORE_CAPITALS = frozenset('.!?:"“')
_EXAMPLE_BEFORE, _EXAMPLE_AFTER = 7, 14


class CueExample(NamedTuple):
    document: str
    before: str
    word: str
    after: str


class Cue(NamedTuple):
    """`share` of the word's `uses` are in or just before a span marked `label`. None stands for no span.

    `usual` is that share for all words.
    """

    word: str
    attention: float
    uses: int
    label: str | None
    share: float
    usual: float
    examples: list[CueExample]


def cues(sequences: Sequence[TokenSequence], tagged: Sequence[Tagged], *, n_examples: int = 2) -> list[Cue]:
    """Every word that is used often enough, by its mean attention. A negative score passes a word on as well."""
    uses: dict[str, list[tuple[TokenSequence, int, float, str | None]]] = defaultdict(list)
    for sequence, result in zip(sequences, tagged, strict=True):
        labels = list(map(label_of, sequence.tags))
        for index, (word, attention) in enumerate(zip(sequence.words, result.attention.tolist(), strict=True)):
            if any(map(str.isalpha, word)):
                label = next(filter(None, labels[index : index + _REACH + 1]), None)
                uses[word.lower()].append((sequence, index, abs(attention), label))
    overall = Counter(label for theirs in uses.values() for *_, label in theirs)
    usual = {label: n / overall.total() for label, n in overall.items()}
    fewest = min(_FEWEST_USES, max(map(len, uses.values()), default=0))
    found = []
    for word, theirs in uses.items():
        if len(theirs) < fewest:
            continue
        shares = {label: n / len(theirs) for label, n in Counter(label for *_, label in theirs).items()}
        label = _signalled(shares, usual)
        by_document = {s.document.id: (s, index) for s, index, _, its_label in theirs if its_label == label}
        examples = [_example(*use) for use in list(by_document.values())[:n_examples]]
        mean = math.fsum(attention for _, _, attention, _ in theirs) / len(theirs)
        found.append(Cue(word, mean, len(theirs), label, shares[label], usual[label], examples))
    return sorted(found, key=lambda cue: (-cue.attention, cue.word))


def guideline_cues(sequences: Sequence[TokenSequence], tagged: Sequence[Tagged]) -> list[Cue]:
    """Without initials, names and the words of one document, which would tell an annotator nothing."""
    documents: dict[str, set[str]] = defaultdict(set)
    names: Counter[str] = Counter()
    for sequence in sequences:
        for before, word in pairwise([".", *sequence.words]):
            documents[word.lower()].add(sequence.document.digest)
            if before not in _BEFORE_CAPITALS:
                names[word.lower()] += 1 if word[0].isupper() else -1
    fewest, ranked = min(2, len({sequence.document.digest for sequence in sequences})), cues(sequences, tagged)
    return [c for c in ranked if len(c.word) > 1 and names[c.word] <= 0 and len(documents[c.word]) >= fewest] or ranked


def known_cue_words(sequences: Sequence[TokenSequence], tagged: Sequence[Tagged]) -> list[str]:
    """The most attended tenth."""
    ranked = cues(sequences, tagged, n_examples=0)
    return [cue.word for cue in ranked[: math.ceil(_KNOWN_SHARE * len(ranked))]]


def _signalled(shares: Mapping[str | None, float], usual: Mapping[str | None, float]) -> str | None:
    """The label furthest above its usual share. Cues often stand apart from their span, so "none" needs a majority."""
    lifts = {label: share - usual[label] for label, share in shares.items()}
    likely = [label for label in lifts if lifts[label] > 0 and (label or shares[label] > 0.5)]
    return max(likely or lifts, key=lambda label: lifts[label])


def _example(sequence: TokenSequence, index: int) -> CueExample:
    text, tokens = sequence.document.text, sequence.tokens
    first, last = max(0, index - _EXAMPLE_BEFORE), min(len(tokens) - 1, index + _EXAMPLE_AFTER)
    before = "… " * (first > 0) + text[tokens[first][0] : tokens[index][0]]
    after = text[tokens[index][1] : tokens[last][1]] + " …" * (last < len(tokens) - 1)
    return CueExample(sequence.document.id, before, sequence.words[index], after)
