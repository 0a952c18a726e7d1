"""Find campaigns: many people who give the same answer, or the same with a few words changed."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from argora._records.responses import Response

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
_TEXTS_AT_ONCE = 2048
_MULTIPLIERS = np.random.RandomState(0).randint(2**31, size=_N_BANDS * _BAND, dtype=np.uint32) * 2 + 1
_UNSPACED = re.compile(r"[\u3040-\u9fff]")
_WORD = re.compile(r"[\u3040-\u9fff]|(?:[^\W\u3040-\u9fff]+|[\u0300-\u036f\u0591-\u065f\u0900-\u0eff])+")
"""A Chinese or Japanese character, which is about half a word; or letters with their vowel signs."""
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


def campaign_ids(texts: Sequence[str], topics: Sequence[Hashable], people: Sequence[Hashable]) -> list[str | None]:
    """For each answer: c1 for the largest campaign, c2 for the next, or None. The answers' order does not matter."""
    by_topic: dict[Hashable, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (text, topic) in enumerate(zip(texts, topics, strict=True)):
        by_topic[topic][" ".join(_WORD.findall(text.casefold()))].append(index)
    found = []
    for topic, rows in by_topic.items():
        n_answers = sum(map(len, rows.values()))
        for wordings in _families(sorted(rows, key=lambda wording: (-len(rows[wording]), wording)), rows):
            members = [index for wording in wordings for index in rows[wording]]
            n_people = len({people[index] for index in members})
            if n_people >= _fewest(_n_words(wordings[0]), n_answers):
                found.append((-n_people, wordings[0], str(topic), members))
    ids: list[str | None] = [None] * len(texts)
    for number, (*_, members) in enumerate(sorted(found), start=1):
        for index in members:
            ids[index] = f"c{number}"
    return ids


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


def _families(wordings: list[str], rows: dict[str, list[int]]) -> Iterator[list[str]]:
    """The sets of near copies that have enough rows. MinHash with banding (Broder 1997) takes linear time."""
    long = [wording for wording in wordings if _n_words(wording) >= _NEAR_WORDS]
    taken: set[str] = set()
    if len(long) > 1:
        copies = np.array([len(rows[wording]) for wording in long])
        batches = (long[first : first + _TEXTS_AT_ONCE] for first in range(0, len(long), _TEXTS_AT_ONCE))
        for members in _near_copies(np.concatenate(list(map(_signatures, batches))), copies):
            taken.update(family := [long[index] for index in members])
            yield from _by_side(family, rows)
    yield from ([wording] for wording in wordings if len(rows[wording]) >= _FEWEST_PEOPLE and wording not in taken)


def _by_side(family: list[str], rows: dict[str, list[int]]) -> list[list[str]]:
    """A counter-campaign may only add "not". A few who happen to write it stay with the rest."""
    sides = defaultdict(list)
    for wording in family:
        sides[len(_NEGATION.findall(wording))].append(wording)
    sizes = {n: sum(len(rows[wording]) for wording in theirs) for n, theirs in sides.items()}
    largest = max(sorted(sizes), key=sizes.__getitem__)
    for n in [n for n in sorted(sizes) if n != largest and sizes[n] < _FEWEST_PEOPLE]:
        sides[largest] += sides.pop(n)
    return list(sides.values())


def _n_words(wording: str) -> int:
    return wording.count(" ") + 1 - (0 if wording.isascii() else len(_UNSPACED.findall(wording)) // 2)


def _near_copies(signatures: np.ndarray, copies: np.ndarray) -> Iterator[np.ndarray]:
    """Texts that share a band are linked. A family is then those close to what most of a linked set agree on."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links, n = [], len(signatures)
    for band in np.split(signatures, _N_BANDS, axis=1):
        keys = np.ascontiguousarray(band).view(f"V{4 * _BAND}")[:, 0]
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
            usual = [_commonest(column, copies[members]) for column in theirs.T]
            is_close = (theirs == usual).mean(axis=1) >= _ALIKE
            if copies[members[is_close]].sum() < _FEWEST_PEOPLE:
                break
            yield members[is_close]
            members = members[~is_close]


def _commonest(values: np.ndarray, weights: np.ndarray) -> int:
    kinds, places = np.unique(values, return_inverse=True)
    return int(kinds[np.bincount(places, weights).argmax()])


def _signatures(wordings: Sequence[str]) -> np.ndarray:
    """(texts, hashes). Two texts agree in about the share of places in which their pairs of words agree."""
    split = [wording.split(" ") for wording in wordings]
    words = np.array([_code(word) for theirs in split for word in theirs], dtype=np.uint32)
    ends = np.cumsum(list(map(len, split)))
    following = np.roll(words, -1)
    following[ends - 1] = 0
    pairs, starts = words * _MULTIPLIERS[0] + following, np.append(0, ends[:-1])
    pairs ^= pairs >> 15
    return np.stack([np.minimum.reduceat(pairs * multiplier, starts) for multiplier in _MULTIPLIERS], axis=1)


@lru_cache(maxsize=1 << 16)
def _code(word: str) -> int:
    return zlib.crc32(word.encode())
