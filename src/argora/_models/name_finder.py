"""Find people's names with a published named-entity model, DistilBERT as tuned on CoNLL-2003."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax

from argora._models.encoders.bert import bert_layers
from argora._models.encoders.encoder import Encoder
from argora._models.encoders.graphs import Graph
from argora._models.encoders.vectors import LastingVectors
from argora._models.hub import NAMES
from argora._models.runtime import Reader, has_gpu, open_reader
from argora._progress import Progress
from argora._storage import short_digest
from argora._storage.cache import cached
from argora._text.edited import Range

NAME_WORD = re.compile(r"[^\W\d_]+(?:(?:-|(?<=\b\w)['’](?=\w\w\w))[^\W\d_]+)*")
_PERSON = slice(1, 3)
_LIKELY = 0.3
"""Under a half, since a missed name costs more than a word masked for nothing."""
_TEXTS_AT_ONCE = 256
_LAYERS = {
    "distilbert.": "",
    "transformer.": "encoder.",
    **{f"{name[0]}_lin": f"self.{name}" for name in ("query", "key", "value")},
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
"""BERT's names for DistilBERT's layers."""


@dataclass(frozen=True)
class _Network:
    """Its states are the log odds of each token's nine tags."""

    width: int = 9
    window: int = 128
    key: str = short_digest(f"{NAMES.revision} 2".encode())

    def tokenizer_file(self) -> Path:
        return NAMES.file("tokenizer.json")

    def open(self) -> Reader:
        return open_reader(cached("encoders", self.key + "0" * has_gpu(), self._graph))

    def _graph(self) -> bytes:
        graph, pattern = Graph(), re.compile("|".join(map(re.escape, _LAYERS)))
        published = load_file(NAMES.file("model.safetensors"))
        weights = {pattern.sub(lambda part: _LAYERS[part[0]], name): own for name, own in published.items()}
        embedded = graph.embedded(*(weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position")))
        states = bert_layers(graph, embedded, weights, int8=not has_gpu())
        return graph.to_bytes(np.int64, graph.linear(states, weights["classifier.weight"], weights["classifier.bias"]))


def names_in(texts: Iterable[str], progress: Progress, kept: LastingVectors | None = None) -> dict[str, list[Range]]:
    """For each text, the words that are part of a person's name."""
    distinct = [text for text in dict.fromkeys(texts) if NAME_WORD.search(text)]
    stored = (pair for part in kept.find(_Network.key, distinct) for pair in part.items()) if kept else ()
    found = {text: [(start, end) for start, end in json.loads(spans)] for text, spans in stored}
    waiting = sorted(set(distinct) - set(found), key=len)
    for first in range(0, len(waiting), _TEXTS_AT_ONCE):
        progress("Finding names", first, len(waiting))
        found |= (new := dict(_read(waiting[first : first + _TEXTS_AT_ONCE])))
        if kept:
            kept.keep(_Network.key, {text: json.dumps(spans).encode() for text, spans in new.items()})
    return found


def _read(texts: Sequence[str]) -> Iterator[tuple[str, list[Range]]]:
    """The model tags a word by its first piece."""
    for index, spans, odds in _encoder().states(list(map(_recased, texts))):
        chances = softmax(odds, axis=1)[:, _PERSON].sum(axis=1).tolist()
        starts = {start for (start, end), chance in zip(spans, chances, strict=True) if end and chance >= _LIKELY}
        yield texts[index], [word.span() for word in NAME_WORD.finditer(texts[index]) if word.start() in starts]


def _recased(text: str) -> str:
    """The model learned from newspapers, and goes by capitals. So a word that it knows only with a capital gets one.

    In a text that is all in one case, so does every word that it does not know, and the others lose theirs.
    """
    is_flat, number_of = text.islower() or text.isupper(), _encoder().tokenizer.token_to_id

    def spelled(found: re.Match[str]) -> str:
        word = found[0]
        if len(word) < 2 or not (is_flat or word.islower()):
            return word
        is_common = all(map(number_of, word.lower().split("-")))
        recased = word.title() if not is_common and (is_flat or number_of(word.title())) else word.lower()
        return recased if len(recased) == len(word) else word

    return NAME_WORD.sub(spelled, text)


@cache
def _encoder() -> Encoder:
    return Encoder(_Network())
