"""The words of a sample: who uses which, and how they are usually spelled."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from argora._text.words import word_spans

_STEM_LETTERS = 5
_PHRASE_WORDS = 3
_PHRASE_CHARACTERS = 5
"""In a script without spaces, where each character is taken for a word."""


class Lexicon:
    def __init__(self, texts: Sequence[str], people: np.ndarray) -> None:
        self.phrases = Counter[str]()
        """How many people use each run of a few words, in lower case."""
        by_person, spellings = defaultdict[int, set[str]](set), defaultdict[str, Counter[str]](Counter)
        for text, person in zip(texts, people.tolist(), strict=True):
            by_person[person].update(_phrases(text))
        for theirs in by_person.values():
            self.phrases.update(theirs)
        for words in (words for text in set(texts) if not _is_headline(words := _words(text))):
            for word in words[1:]:
                spellings[word.lower()][word] += 1
        self._spellings = {word: max(uses, key=lambda s: (uses[s], s)) for word, uses in spellings.items()}
        self._columns = {stem: n for n, stem in enumerate(sorted({stem for text in texts for stem in _stems(text)}))}
        self._uses = self._matrix(texts)
        self._rarity = np.log((len(texts) + 2) / (self._uses.sum(axis=0) + 1))

    def in_sentence_case(self, text: str) -> str:
        """Where it is shouted or capitalised, a word is spelled as people usually do within a sentence."""
        is_headline = _is_headline(_words(text))
        for start, end in reversed(word_spans(text)):
            word = text[start:end]
            usual = self._spellings.get(word.lower(), word.lower() if is_headline else word)
            text = text[:start] + usual + text[end:]
        return text[:1].upper() + text[1:]

    def has_private_word(self, text: str) -> bool:
        """A name or a number that no one else gives."""
        unusual = (word for word in _words(text)[1:] if word[0].isupper() or word[0].isdigit())
        return any(self.phrases[word.lower()] < 2 and len(word) > 1 for word in unusual)

    def familiarity(self, label: str) -> float:
        """From 0 to 1: how many people use its words, and its pairs of words."""
        pieces = [phrase for phrase in _phrases(label) if len(_words(phrase)) <= 2]
        return float(np.mean([1 - 1 / (self.phrases[phrase] + 1) for phrase in pieces] or [0]))

    def typicality(self, labels: Sequence[str], members: np.ndarray) -> np.ndarray:
        """From 0 to 1: how far each label's words, the rare ones above all, are those of its members.

        `members` is (texts, labels), with a weight for each member.
        """
        own = self._matrix(labels).tocoo()
        rows, stems = own.coords
        used, places = np.unique(stems, return_inverse=True)
        shares = (self._uses[:, used].T @ members)[places, rows] / np.maximum(members.sum(axis=0), 1e-9)[rows]
        totals = np.bincount(rows, self._rarity[stems], len(labels))
        return np.asarray(np.bincount(rows, self._rarity[stems] * shares**0.5, len(labels)) / np.maximum(totals, 1e-9))

    def echoes(self, labels: Sequence[str]) -> np.ndarray:
        """(texts, labels): whether the text has every word of the label."""
        own = self._matrix(labels)
        return np.asarray((self._uses @ own.T).toarray() >= own.sum(axis=1))

    def _matrix(self, texts: Iterable[str]) -> csr_array:
        rows = [sorted({self._columns[s] for s in _stems(text) if s in self._columns}) for text in texts]
        columns = np.array([column for row in rows for column in row], dtype=int)
        parts = np.ones(len(columns), dtype=np.float32), columns, np.cumsum([0, *map(len, rows)])
        return csr_array(parts, shape=(len(rows), len(self._columns)))


@lru_cache(maxsize=1 << 14)
def _spans(text: str) -> list[tuple[int, int]]:
    return word_spans(text)


def _words(text: str) -> list[str]:
    return [text[start:end] for start, end in _spans(text)]


def _stems(text: str) -> Iterator[str]:
    return (word.lower().removesuffix("s")[:_STEM_LETTERS] for word in _words(text))


def _is_headline(words: Sequence[str]) -> bool:
    """Whether it is in capitals, or nearly every word has one."""
    return 4 * sum(word[0].islower() for word in words) < len(words)


def _phrases(text: str) -> Iterator[str]:
    """None reaches across punctuation."""
    spans = _spans(text)
    gaps = [text[end:start] for (_, end), (start, _) in pairwise(spans)]
    for first, (start, end) in enumerate(spans):
        yield text[start:end].lower()
        for last, gap in enumerate(gaps[first : first + _PHRASE_CHARACTERS - 1], start=first + 1):
            if gap and (gap != " " or last - first >= _PHRASE_WORDS):
                break
            yield text[start : spans[last][1]].lower()
