"""Run the encoder tagger without PyTorch. The equations are beside the layers in `_training.tagger.encoder_network`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import ClassVar, NamedTuple, TypedDict

import numpy as np
from scipy.special import expit, softmax

from argora._models.encoders.adapter import Adapted
from argora._models.encoders.bert import adapter_in
from argora._models.encoders.encoder import Encoder
from argora._models.runtime import workers
from argora._models.taggers.layers import Recurrent, linear
from argora._models.taggers.outline import Outline, Placed
from argora._models.taggers.speakers import Speaker, speakers_in, voices_of
from argora._models.taggers.tagger import TaggerParts
from argora._models.taggers.trees import RELATIONS, grow
from argora._models.taggers.viterbi import chain_in
from argora._models.taggers.word_pieces import pieces_of
from argora._progress import Progress, silent

OUTSIDE, BEGINS, CONTINUES = range(3)

_WORDS_AT_ONCE = 8192
_SPANS_AT_ONCE = 256


@dataclass(frozen=True, kw_only=True)
class EncoderArchitecture:
    attention: ClassVar[str] = "word"
    activation: ClassVar[str] = "sigmoid"
    variant: ClassVar[str] = "Encoder"

    rank: int = 32
    units: int = 128


class Attribute(TypedDict):
    """The labels whose spans can have it, and the values that it can take."""

    labels: list[str]
    values: list[str]


class Pointer(NamedTuple):
    target: int
    relation: str
    score: float


class Found(NamedTuple):
    """A span over the words `first:last`. `score` is the probability that they lie in a span with this label.

    `weights`, for the words from `lead` on, and `context` add up to the label's lead in log odds over the next best.
    `chances` has the probability of each value of each attribute.
    """

    lead: int
    first: int
    last: int
    label: str
    score: float
    attributes: dict[str, str]
    link: Pointer | None
    weights: np.ndarray
    context: float
    chances: Mapping[str, Mapping[str, float]] = {}


class Parse(NamedTuple):
    """Of one text. For each word: the probability that it lies in a span, and its attention.

    `speakers` are the places where the text names someone whose view it reports.
    """

    spans: list[Found]
    inside: np.ndarray
    attention: np.ndarray
    speakers: Sequence[Speaker] = ()


class _Read(NamedTuple):
    """All that is kept of a paragraph once it has been read, so that a long text takes little memory."""

    spans: list[tuple[int, int]]
    vectors: np.ndarray
    inside: np.ndarray
    attention: np.ndarray
    votes: np.ndarray
    voices: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class EncoderTagger(TaggerParts):
    """A `passing` tagger, such as one epoch's, leaves nothing in the cache. Without `int8` it is slower, and exact."""

    network: ClassVar[str] = "encoder"
    learned: ClassVar[str] = "attributes"

    architecture: EncoderArchitecture
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    passing: bool = False
    int8: bool = True

    def parse(self, texts: Sequence[Outline], progress: Progress = silent) -> Iterator[Parse]:
        read = self._read_all(texts, progress)
        for text in texts:
            yield self._relate(text, list(islice(read, len(text.paragraphs))))

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(Adapted(adapter_in(self.weights), self.passing, int8=self.int8))

    @cached_property
    def _heads(self) -> dict[str, np.ndarray]:
        return {n: weight.astype(np.float32) for n, weight in self.weights.items() if not n.startswith("adapter.")}

    @cached_property
    def _recurrent(self) -> dict[str, Recurrent]:
        return {name: Recurrent(self.weights, name) for name in ("words", "spans")}

    def _read_all(self, texts: Sequence[Outline], progress: Progress) -> Iterator[_Read]:
        places = [(text, index) for text in texts for index in range(len(text.paragraphs))]
        ends = np.cumsum([0, *(len(text.paragraphs[index].words) for text, index in places)])
        first = 0
        while first < len(places):
            progress("Tagging", int(ends[first]), int(ends[-1]))
            last = int(np.searchsorted(ends, ends[first] + _WORDS_AT_ONCE))
            batch, first = places[first:last], last
            pieces = pieces_of([text.paragraphs[index].words for text, index in batch])
            states = dict(self._encoder.token_states([window for theirs in pieces for window in theirs.windows]))
            ordered = (states.pop(row) for row in range(len(states)))
            words = [theirs.word_states(list(islice(ordered, len(theirs.windows)))) for theirs in pieces]
            yield from self._read_batch(batch, words)

    def _read_batch(self, places: Sequence[tuple[Outline, int]], states: Sequence[np.ndarray]) -> Iterator[_Read]:
        features = [text.word_features(index) for text, index in places]
        read = list(workers().map(self._recurrent["words"].read, map(np.hstack, zip(states, features, strict=True))))
        scores = np.concatenate([linear(self._heads, "boundaries", theirs) for theirs in read])
        chain, lengths = chain_in(self._heads), list(map(len, read))
        decoded = np.array(chain.best_path(scores, lengths)), 1 - chain.marginals(scores, lengths)[:, OUTSIDE]
        paths, inside = (np.split(whole, np.cumsum(lengths)[:-1]) for whole in decoded)
        paragraphs = [text.part(index, index + 1) for text, index in places]
        return map(self._read, paragraphs, states, features, read, paths, inside)

    def _read(
        self,
        paragraph: Outline,
        states: np.ndarray,
        features: np.ndarray,
        read: np.ndarray,
        path: np.ndarray,
        inside: np.ndarray,
    ) -> _Read:
        heads, path = self._heads, np.append(path, OUTSIDE)
        firsts, others = np.flatnonzero(path == BEGINS), np.flatnonzero(path != CONTINUES)
        spans = list(zip(firsts.tolist(), others[np.searchsorted(others, firsts, side="right")].tolist(), strict=True))
        vectors = []
        for lead, (first, last) in zip(paragraph.leads(spans), spans, strict=True):
            before = read[lead:first].sum(axis=0) / max(1, first - lead)
            means = read[first:last].mean(axis=0), states[first:last].mean(axis=0)
            vectors.append(np.concatenate([read[first], read[last - 1], before, *means, features[first]]))
        attention = expit(linear(heads, "attention", states)[:, 0])
        voices = np.zeros(len(states), dtype=np.int64)
        if "speakers.weight" in heads:
            voices = voices_of(linear(heads, "speakers", np.concatenate([read, states], axis=1)))
        votes = linear(heads, "votes", states)
        return _Read(spans, np.array(vectors, dtype=np.float32), inside, attention, votes, voices)

    def _relate(self, text: Outline, paragraphs: Sequence[_Read]) -> Parse:
        if not paragraphs:
            return Parse([], np.zeros(0), np.zeros(0))
        inside, attention, votes, voices = (np.concatenate([p[field] for p in paragraphs]) for field in (2, 3, 4, 5))
        spans = [(edge + a, edge + b) for edge, p in zip(text.edges, paragraphs, strict=False) for a, b in p.spans]
        if not spans:
            return Parse([], inside, attention)
        heads, placed = self._heads, text.place(spans)
        inputs = np.concatenate([np.concatenate([p.vectors for p in paragraphs if p.spans]), placed.features], axis=1)
        vectors = np.tanh(linear(heads, "span", inputs))
        vectors += self._recurrent["spans"].read(vectors)

        reaches = [slice(lead, last) for lead, last in zip(placed.lead, placed.last, strict=True)]
        shares = [votes[reach] * (attention[reach] / (attention[reach].sum() + 1e-6))[:, None] for reach in reaches]
        context = linear(heads, "labels", vectors)
        scores = context + [share.sum(axis=0) for share in shares]
        roots = linear(heads, "root", vectors)[:, 0]
        trees = grow(scores, self._links(vectors, placed), roots, placed.targets, heads["allowed"])
        values = [softmax(linear(heads, f"attributes.{n}", vectors), axis=1) for n in range(len(self.attributes))]

        found = []
        for index, (first, last) in enumerate(spans):
            label, target = trees.labels[index], int(trees.targets[index])
            rival = max(set(range(len(self.labels))) - {label}, key=scores[index].__getitem__, default=label)
            chosen = zip(self.attributes.items(), (theirs[index].argmax() for theirs in values), strict=True)
            link = Pointer(target, RELATIONS[trees.relations[index]], float(trees.link_scores[index]))
            found.append(
                Found(
                    lead=int(placed.lead[index]),
                    first=int(first),
                    last=int(last),
                    label=self.labels[label],
                    score=float(trees.label_scores[index] * inside[first:last].mean()),
                    attributes={
                        name: known["values"][value - 1]
                        for (name, known), value in chosen
                        if value and self.labels[label] in known["labels"]
                    },
                    link=link if target >= 0 else None,
                    weights=shares[index][:, label] - shares[index][:, rival],
                    context=float(context[index, label] - context[index, rival]),
                    chances={
                        name: dict(zip(known["values"], theirs[index, 1:].tolist(), strict=True))
                        for (name, known), theirs in zip(self.attributes.items(), values, strict=True)
                    },
                )
            )
        return Parse(found, inside, attention, speakers_in(voices, text))

    def _links(self, vectors: np.ndarray, placed: Placed) -> np.ndarray:
        heads = self._heads
        source, target, asks, answers = np.split(linear(heads, "ends", vectors), 4, axis=1)
        scores = []
        for first in range(0, len(vectors), _SPANS_AT_ONCE):
            rows = slice(first, first + _SPANS_AT_ONCE)
            theirs, apart = placed.targets[rows], linear(heads, "apart", placed.pair_features[rows])
            pairs = source[rows, None] + target[theirs] + asks[rows, None] * answers[theirs] + apart
            scores.append(linear(heads, "links", np.maximum(pairs, 0)))
        return np.concatenate(scores)
