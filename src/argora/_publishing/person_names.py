"""Decide which words to mask as people's names, from what a model found and what the analyst says."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from argora._errors import ArgoraError
from argora._models.encoders.vectors import LastingVectors
from argora._models.name_finder import NAME_WORD, names_in
from argora._progress import Progress
from argora._records.key_points import KeyPoint
from argora._records.responses import Response
from argora._records.sources import FoundName
from argora._text.characters import searchable
from argora._text.edited import Range

_CONTEXT = 8
"""Words on either side."""


class PersonNames:
    """A word that is a name in half of the places where it stands is masked in all, as in a key point made from it.

    `corrections` say of a word or phrase that it is never to be masked, or always.
    """

    def __init__(self, found: Mapping[str, list[Range]], corrections: Mapping[str, bool], *, is_sought: bool) -> None:
        if not isinstance(corrections, Mapping):
            raise ArgoraError('`names` must say of each name whether to mask it, such as {"Austin": False}.')
        self.is_sought, self._found = is_sought, found
        said = {tuple(map(searchable, NAME_WORD.findall(name))): is_name for name, is_name in corrections.items()}
        self._never = {words for words, is_name in said.items() if words and not is_name}
        tagged = Counter(searchable(text[start:end]) for text, spans in found.items() for start, end in spans)
        used = Counter(word for text in found if tagged for word in map(searchable, NAME_WORD.findall(text)))
        self._usual: set[tuple[str, ...]] = {(word,) for word, n in tagged.items() if 2 * n >= used[word]}
        self._always = {words for words, is_name in said.items() if is_name and words}
        self._lengths = {len(words) for words in (*self._usual, *self._always, *self._never)}

    @classmethod
    def of(
        cls,
        points: Sequence[KeyPoint],
        responses: Iterable[Response],
        corrections: Mapping[str, bool],
        progress: Progress,
        kept: LastingVectors | None = None,
    ) -> "PersonNames":
        texts = [response.text for response in responses if not response.reason]
        wordings = [text for p in points for text in (p.name, p.text, p.description or "", *p.also, *p.examples)]
        wordings += [term for point in points for term in (*point.must_contain, *point.never_contain)]
        return cls(names_in([*texts, *wordings], progress, kept), corrections, is_sought=True)

    def spans(self, text: str) -> Iterator[Range]:
        found = list(NAME_WORD.finditer(text)) if self._lengths else []
        words = tuple(searchable(word[0]) for word in found)
        guessed, spared = list(self._found.get(text, ())), set[Range]()
        for length in self._lengths:
            for first in range(len(words) - length + 1):
                if (phrase := words[first : first + length]) in self._always:
                    yield from (word.span() for word in found[first : first + length])
                elif phrase in self._never:
                    spared.update(word.span() for word in found[first : first + length])
                elif phrase in self._usual:
                    guessed.append(found[first].span())
        yield from (span for span in guessed if span not in spared)

    def listed(self) -> list[FoundName]:
        """The commonest first."""
        times, firsts = Counter[str](), dict[str, tuple[str, str]]()
        for text in self._found:
            for start, end in sorted(set(self.spans(text))):
                times[key := searchable(text[start:end])] += 1
                before, after = (
                    text[max(0, start - 200) : start].split(" ")[-_CONTEXT:],
                    text[end : end + 200].split(" ")[:_CONTEXT],
                )
                around = re.sub(r"\s+", " ", " ".join(before) + text[start:end] + " ".join(after))
                firsts.setdefault(key, (text[start:end], around.strip()))
        return [
            FoundName(firsts[key][0], times[key], firsts[key][1]) for key in sorted(times, key=lambda k: (-times[k], k))
        ]
