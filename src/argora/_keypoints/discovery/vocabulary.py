"""Which words carry a passage's content, and which of them a group of passages shares."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

FUNCTION_WORD = re.compile(
    r"an?|the|and|or|but|of|to|in|on|at|for|from|by|with|as|is|are|was|were|be|been|being|it|it'?s|this|that|these|"
    r"those|i|we|you|they|s?he|my|y?our|their|me|us|them|have|has|had|do|does|did|will|would|can|could|should|so|"
    r"there|which|who|what|if|than|then|also|very|just|because|about"
)
_VERDICT = re.compile(
    r"not?|never|yes|\w+n'?t|cannot|must|needs?|needed|(?:un)?necessary|good|great|bad|wrong|right|terrible|stupid|"
    r"harmful|beneficial|important|idea|thing|agree|disagree|support|oppose|against|keep|allow(?:ed)?|now|all|really|"
    r"more|much|many|too|something|done|fix(?:ed)?|problems?|issues?|(?:un)?acceptable|adequate|thanks?|every|days?|times?|always|move"
)
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_FEW = 0.25


@lru_cache(maxsize=1 << 14)
def stems(text: str) -> frozenset[str]:
    """The content words, stemmed. Words that only say yes or no, such as "necessary", are not content."""
    words = _WORD.findall(text.casefold().replace("’", "'"))
    content = (word for word in words if not (FUNCTION_WORD.fullmatch(word) or _VERDICT.fullmatch(word)))
    return frozenset(map(_stem, content))


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    """A stemmer holds the word that it works on, so threads cannot share one."""
    return EnglishStemmer().stemWord(word)


def stem_counts(texts: Iterable[str]) -> Counter[str]:
    return Counter(stem for text in texts for stem in stems(text))


class GroupWords:
    """The words of a group of passages, against those of all `n_all` passages of the run."""

    def __init__(self, members: list[str], overall: Counter[str], n_all: int) -> None:
        self._counts, self._n_members = stem_counts(members), len(members)
        self._weights = {
            stem: (n - 1) * math.log(n_all / max(overall[stem], n)) for stem, n in self._counts.items() if n > 1
        }
        ranked = sorted(self._weights, key=lambda stem: (-self._weights[stem], stem))
        self._heaviest = sum(self._weights[stem] for stem in ranked[:3]) or 1
        self.subjects = frozenset(ranked[:2])

    def typicality(self, text: str) -> float:
        """From 0 to 1: how far the text names what the group, and few others, talk about."""
        return sum(sorted(self._weights.get(stem, 0) for stem in stems(text))[-3:]) / self._heaviest

    def strays(self, text: str, subjects: frozenset[str]) -> int:
        """How many of all groups' `subjects` the text names although few members do."""
        return sum(self._counts[stem] < _FEW * self._n_members for stem in stems(text) & subjects - self.subjects)

    def particulars(self, text: str) -> int:
        """The words that hardly another member uses: a street's name, a detail, a misspelling."""
        return sum(self._counts[stem] < 2 + self._n_members // 50 for stem in stems(text))
