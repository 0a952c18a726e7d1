"""Find campaigns: many people who give the same answer, or the same with a few words changed."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from argora._records.responses import Response
from argora._text.hashing import stable_hash

_FEWEST_PEOPLE = 10
_SENTENCE_WORDS, _LETTER_WORDS = 6, 20
_SENTENCE_SHARE = 0.001
"""Among many thousands, ten can write the same sentence by chance. No ten write the same letter."""
_MASS_PEOPLE, _MASS_SHARE = 100, 0.25
"""Many write "Traffic" unprompted, so a few words are a campaign only on this scale."""
_NEAR_WORDS = 12
"""Shorter texts count only as exact copies, since one word can make them differ."""
_ALIKE = 0.6
"""The share of their pairs of neighbouring words that two copies have in common."""
_N_BANDS, _BAND = 16, 4
_MOST_COMPARED = 100_000
_MULTIPLIERS = np.random.RandomState(0).randint(2**31, size=_N_BANDS * _BAND, dtype=np.uint32) * 2 + 1
_UNSPACED = re.compile(r"[\u3040-\u9fff]")
_WORD = re.compile(r"[\u3040-\u9fff]|(?:[^\W\u3040-\u9fff]+|[\u0300-\u036f\u0591-\u065f\u0900-\u0eff])+")
"""A Chinese or Japanese character, which is about half a word; or letters with their vowel signs."""
_ASCII_GAPS = {code: chr(code) if _WORD.match(chr(code)) else " " for code in range(128)}
_NEGATION = re.compile(r"\b(?:not?|never|cannot|t|nicht|keine?|pas|non|não|niet|nie)\b")


@dataclass(frozen=True)
class Campaign:
    """`text` is its commonest wording, of the `wordings` that there are."""

    id: str
    text: str
    topic: str | None
    people: int
    rows: int
    wordings: int


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Of some texts: a hash of each one's words, and their number. Only the long ones have `signatures`."""

    wordings: np.ndarray
    n_words: np.ndarray
    signatures: np.ndarray

    @cached_property
    def signature_at(self) -> np.ndarray:
        return np.cumsum(self.n_words >= _NEAR_WORDS) - 1

    @classmethod
    def joined(cls, parts: Sequence["Fingerprints"]) -> "Fingerprints":
        return cls(*(np.concatenate([getattr(part, own.name) for part in parts]) for own in fields(cls)))


def fingerprints(texts: Sequence[str]) -> Fingerprints:
    wordings = list(map(_wording, texts))
    n_words = np.array(list(map(_n_words, wordings)), dtype=int)
    hashes = np.array(list(map(stable_hash, wordings)), dtype=np.uint64)
    return Fingerprints(hashes, n_words, _signatures(list(compress(wordings, n_words >= _NEAR_WORDS))))


def campaign_ids(
    texts: Sequence[str], prints: Fingerprints, topics: Mapping[Any, np.ndarray], authors: Sequence[str | None]
) -> dict[int, str]:
    """For the answers in a campaign: c1 for the largest, c2 for the next. The answers' order does not matter.

    `topics` has the places of each topic's answers.
    """
    found = []
    for topic, rows in topics.items():
        for members in _families(texts, prints, rows):
            n_people = len({authors[row] or row for row in members})
            if n_people >= _fewest(prints.n_words[members[0]], len(rows)):
                found.append((-n_people, _wording(texts[members[0]]), str(topic), members))
    return {row: f"c{number}" for number, (*_, members) in enumerate(sorted(found), start=1) for row in members}


def campaigns_in(responses: Sequence[Response]) -> list[Campaign]:
    """Largest first."""
    members = defaultdict(list)
    for response in responses:
        if response.campaign:
            members[response.campaign].append(response)
    campaigns = []
    for id_, theirs in members.items():
        texts, people = Counter(r.text for r in theirs), {r.author or n for n, r in enumerate(theirs)}
        campaigns.append(Campaign(id_, usual_text(texts), theirs[0].topic, len(people), len(theirs), len(texts)))
    return sorted(campaigns, key=lambda campaign: (len(campaign.id), campaign.id))


def usual_text(texts: Counter[str]) -> str:
    """Of equally common ones, the shortest, which has least of its writer's own."""
    return min(texts, key=lambda text: (-texts[text], len(text), text))


def _fewest(n_words: int, n_answers: int) -> float:
    if n_words < _SENTENCE_WORDS:
        return max(_MASS_PEOPLE, _MASS_SHARE * n_answers)
    return max(_FEWEST_PEOPLE, _SENTENCE_SHARE * n_answers * (n_words < _LETTER_WORDS))


def _families(texts: Sequence[str], prints: Fingerprints, rows: np.ndarray) -> Iterator[list[int]]:
    """The sets of near copies that have enough rows, those with the commonest wording first.

    MinHash with banding (Broder 1997) takes linear time.
    """
    rows = rows[np.argsort(prints.wordings[rows])]
    _, starts, copies = np.unique(prints.wordings[rows], return_index=True, return_counts=True)
    order = np.argsort(-copies, kind="stable")
    starts, copies = starts[order], copies[order]

    def rows_of(wording: int) -> list[int]:
        return rows[starts[wording] : starts[wording] + copies[wording]].tolist()

    long, is_alone = np.flatnonzero(prints.n_words[rows[starts]] >= _NEAR_WORDS), copies >= _FEWEST_PEOPLE
    if len(long) > 1:
        for members in _near_copies(prints.signatures[prints.signature_at[rows[starts[long]]]], copies[long]):
            is_alone[long[members]] = False
            yield from _by_side(texts, list(map(rows_of, long[members].tolist())))
    yield from map(rows_of, np.flatnonzero(is_alone).tolist())


def _by_side(texts: Sequence[str], family: list[list[int]]) -> list[list[int]]:
    """A counter-campaign may only add "not". A few who happen to write it stay with the rest."""
    sides = defaultdict[int, list[int]](list)
    for rows in family:
        sides[len(_NEGATION.findall(_wording(texts[rows[0]])))] += rows
    largest = max(sorted(sides), key=lambda n: len(sides[n]))
    for n in [n for n in sorted(sides) if n != largest and len(sides[n]) < _FEWEST_PEOPLE]:
        sides[largest] += sides.pop(n)
    return list(sides.values())


def _wording(text: str) -> str:
    folded = text.casefold()
    return " ".join(folded.translate(_ASCII_GAPS).split() if folded.isascii() else _WORD.findall(folded))


def _n_words(wording: str) -> int:
    return wording.count(" ") + 1 - (0 if wording.isascii() else len(_UNSPACED.findall(wording)) // 2)


def _near_copies(signatures: np.ndarray, copies: np.ndarray) -> Iterator[np.ndarray]:
    """Texts that share a band are linked. A family is then those close to what most of a linked set agree on."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links, n = [], len(signatures)
    for band in np.split(signatures, _N_BANDS, axis=1):
        keys = np.ascontiguousarray(band).view(np.uint64) @ _MULTIPLIERS[: _BAND // 2].astype(np.uint64)
        _, firsts, buckets = np.unique(keys, return_index=True, return_inverse=True)
        others = np.flatnonzero(firsts[buckets] != np.arange(n))
        leaders = firsts[buckets[others]]
        is_alike = (signatures[others] == signatures[leaders]).mean(axis=1) >= _ALIKE
        links.append(np.stack([others[is_alike], leaders[is_alike]]))
    pairs = np.concatenate(links, axis=1)
    _, labels = connected_components(coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(n, n)), directed=False)
    large = np.flatnonzero(np.bincount(labels, copies)[labels] >= _FEWEST_PEOPLE)
    large = large[np.argsort(labels[large], kind="stable")]
    for members in np.split(large, np.flatnonzero(np.diff(labels[large])) + 1):
        while copies[members].sum() >= _FEWEST_PEOPLE:
            theirs = signatures[members]
            is_close = (theirs == _commonest(theirs, copies[members])).mean(axis=1) >= _ALIKE
            if copies[members[is_close]].sum() < _FEWEST_PEOPLE:
                break
            yield members[is_close]
            members = members[~is_close]


def _commonest(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of each column, by the weights of the rows."""
    if values.size > _MOST_COMPARED and values.shape[1] > 1:
        return np.concatenate([_commonest(half, weights) for half in np.array_split(values, 2, axis=1)])
    order = np.argsort(values, axis=0)
    values, weights = np.take_along_axis(values, order, axis=0), weights[order]
    totals, is_first = weights.cumsum(axis=0), np.diff(values, axis=0, prepend=values[:1]) != 0
    totals -= np.maximum.accumulate((totals - weights) * is_first, axis=0)
    return np.take_along_axis(values, totals.argmax(axis=0)[None], axis=0)[0]


def _signatures(wordings: Sequence[str]) -> np.ndarray:
    """(texts, hashes). Two texts agree in about the share of places in which their pairs of words agree."""
    if not wordings:
        return np.zeros((0, len(_MULTIPLIERS)), dtype=np.uint32)
    words = np.fromiter(map(zlib.crc32, " ".join(wordings).encode().split(b" ")), dtype=np.uint32)
    ends = np.cumsum([wording.count(" ") + 1 for wording in wordings])
    following = np.roll(words, -1)
    following[ends - 1] = 0
    pairs, starts = words * _MULTIPLIERS[0] + following, np.append(0, ends[:-1])
    pairs ^= pairs >> 15
    return np.stack([np.minimum.reduceat(pairs * multiplier, starts) for multiplier in _MULTIPLIERS], axis=1)
