"""What the encoder tagger learns from: stretches of whole paragraphs, with their spans and links."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from argora._mining.texts import Marked, Text, marked_in
from argora._models.taggers.encoder_tagger import BEGINS, CONTINUES, OUTSIDE, Attribute
from argora._models.taggers.outline import Outline
from argora._models.taggers.speakers import NAMED, knows_voices
from argora._models.taggers.tagger import Task
from argora._models.taggers.word_pieces import Pieces, pieces_of
from argora._records.arguments import VOICE
from argora._records.documents import Document

UNKNOWN_VALUE = "unknown"
"""Nothing is learned from an attribute with this value, whereas one that is absent is learned as absent."""

_MOST_VALUES = 12
_FEWEST_USES = 2
_RARE = 0.01


class Example(NamedTuple):
    outline: Outline
    pieces: Sequence[Pieces]
    spans: list[Marked]
    speakers: np.ndarray
    """For each word: 0, or 1 + the place in `NAMED` of the voice that it names."""

    @property
    def n_words(self) -> int:
        return int(self.outline.edges[-1])

    @property
    def path(self) -> np.ndarray:
        """For each word, whether it is outside any span, begins one or continues one."""
        path = np.full(self.n_words, OUTSIDE)
        for span in self.spans:
            path[span.first : span.last], path[span.first] = CONTINUES, BEGINS
        return path


def example_of(text: Text, task: Task) -> Example:
    outline, spans = text.outline, marked_in(text, task)
    return Example(outline, pieces_of([p.words for p in outline.paragraphs]), spans, _speakers(outline, spans))


def batches(examples: Sequence[Example], n_words: int, rng: random.Random) -> list[list[Example]]:
    """Of about `n_words` each. A longer document is cut between paragraphs, at other places in each epoch."""
    parts = [part for example in examples for part in _parts(example, n_words, rng)]
    found: list[list[Example]] = [[]]
    for part in rng.sample(parts, len(parts)):
        if found[-1] and sum(example.n_words for example in found[-1]) + part.n_words / 2 > n_words:
            found.append([])
        found[-1].append(part)
    return found


def attributes_in(examples: Sequence[Example]) -> dict[str, Attribute]:
    """Those with few enough values to be chosen from. Beside a voice, the actor is a name to be found in the text."""
    values: dict[str, Counter[str]] = defaultdict(Counter)
    labels: dict[str, set[str]] = defaultdict(set)
    for span in (span for example in examples for span in example.spans):
        for name, value in span.attributes.items():
            if value != UNKNOWN_VALUE:
                values[name][value] += 1
                labels[name].add(span.label)
    if knows_voices(values.get(VOICE, ())):
        values.pop("actor", None)
    common = {name: sorted(v for v, n in values[name].items() if n >= _FEWEST_USES) for name in sorted(values)}
    return {
        name: {"labels": sorted(labels[name]), "values": theirs}
        for name, theirs in common.items()
        if 0 < len(theirs) <= _MOST_VALUES
    }


def allowed_links(examples: Sequence[Example], labels: list[str]) -> np.ndarray:
    """1 where spans of a label (row) are more than rarely linked to one of a label (column), or to nothing (last)."""
    counts = np.zeros((len(labels), len(labels) + 1))
    for example in examples:
        for span in (span for span in example.spans if span.links is not None):
            for column in [labels.index(example.spans[target].label) for target, _ in span.links or ()] or [-1]:
                counts[labels.index(span.label), column] += 1
    return (counts >= _RARE * counts.sum(axis=1, keepdims=True)).astype(np.float32)


def _speakers(outline: Outline, spans: Sequence[Marked]) -> np.ndarray:
    """A reported view's actor is named in its sentence, outside every span, or else where that name last stood."""
    words = [word.casefold() for paragraph in outline.paragraphs for word in paragraph.words]
    speakers, is_free = np.zeros(len(words), dtype=np.int64), np.ones(len(words), dtype=bool)
    for span in spans:
        is_free[span.first : span.last] = False
    edges = np.append(outline.sentences, len(words))
    for span in (span for span in spans if span.attributes.get(VOICE) in NAMED):
        said = Document("", span.attributes.get("actor", "").replace("_", " ").casefold())
        name = [said.text[start:end] for start, end in said.tokens(0, len(said.text))]
        sentence = int(np.searchsorted(edges, span.first, side="right"))
        opens, closes = edges[sentence - 1 : sentence + 1].tolist()
        places = chain(range(span.first - 1, opens - 1, -1), range(span.last, closes), range(opens - 1, -1, -1))
        place = next((at for at in places if is_free[at] and words[at : at + len(name)] == name), None)
        if name and place is not None:
            has_article = place > 0 and words[place - 1] == "the"
            speakers[place - has_article : place + len(name)] = 1 + NAMED.index(span.attributes[VOICE])
    return speakers


def _parts(example: Example, n_words: int, rng: random.Random) -> Iterator[Example]:
    edges = example.outline.edges
    if example.n_words <= 1.5 * n_words:
        yield example
        return
    wanted = np.arange(rng.uniform(0, n_words), example.n_words, n_words)
    cuts = sorted({0, *np.searchsorted(edges, wanted).tolist(), len(edges) - 1})
    for first, last in pairwise(cuts):
        start, end = int(edges[first]), int(edges[last])
        inside = [index for index, span in enumerate(example.spans) if start <= span.first < end]
        spans = []
        for span in (example.spans[index] for index in inside):
            links = [(target - inside[0], kind) for target, kind in span.links or () if target in inside]
            is_known = bool(links) or span.links == []
            spans.append(
                span._replace(first=span.first - start, last=span.last - start, links=links if is_known else None)
            )
        yield Example(example.outline.part(first, last), example.pieces[first:last], spans, example.speakers[start:end])
