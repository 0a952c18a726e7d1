"""Train the bundled zoner on the RMU:ECHR corpus (Habernal et al. 2022).

    python recipes/train_zoner.py PUBLIC_DATA OUT

PUBLIC_DATA holds the folders that `argora data` writes for rmu-echr and echr. It learns from the train split, less any
judgment that echr also has, and prints its figures on the dev split.
"""

import random
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from argora._evaluation.zones import zone_figures
from argora._inputs.corpora.reader import read_corpus
from argora._mining.texts import Text, marked_in, text_of
from argora._models.taggers.tagger import Task
from argora._models.taggers.word_vectors import derived_vectors
from argora._models.taggers.zoner import OPENING_WORDS, SENTENCE_FEATURES, Sentences, Zoner, word_form
from argora._records.documents import Document
from argora._training.tagger.averaging import RunningAverage
from argora._training.tagger.network import BiLSTM

N_WORDS, WORD_WIDTH, N_FILTERS, UNITS = 5000, 64, 128, 96
EPOCHS, RATE, DROPOUT, WORD_DROPOUT = 16, 3e-3, 0.25, 0.08
SENTENCES_IN_STEP = 200
BALANCE = 0.5
"""A class weighs as its share of the sentences to the power of minus this."""
UNKNOWN = -100
SHINGLE = 12


class Example(NamedTuple):
    """For each sentence: its actor, or 0 outside argument; its type; and whether an argument begins in it."""

    sentences: Sentences
    actors: np.ndarray
    types: np.ndarray
    opens: np.ndarray

    def part(self, first: int, last: int) -> "Example":
        words, edges, features = self.sentences
        edges = edges[first : last + 1]
        sentences = Sentences(words[edges[0] : edges[-1]], edges - edges[0], features[first:last])
        return Example(sentences, *(labels[first:last] for labels in self[1:]))


class Network(nn.Module):
    """c_w = relu(F [e_w-1; e_w; e_w+1])        filters over each word and its neighbours
    x_s = tanh(W [max c; mean c; max c over the opening words; place])       for each sentence
    Actor, type and the start of a zone are read from [x; BiLSTM(x)], which carries a speaker through the text.
    """

    def __init__(self, vectors: np.ndarray, n_actors: int, n_types: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(torch.from_numpy(vectors), freeze=False)
        self.filters = nn.Linear(3 * WORD_WIDTH, N_FILTERS)
        self.sentence = nn.Linear(3 * N_FILTERS + SENTENCE_FEATURES, 2 * UNITS)
        self.document, self.dropout = BiLSTM(2 * UNITS, UNITS), nn.Dropout(DROPOUT)
        self.actors, self.types, self.opens = (nn.Linear(4 * UNITS, n) for n in (1 + n_actors, n_types, 1))

    def forward(self, sentences: Sentences) -> list[Tensor]:
        words, edges, features = map(torch.from_numpy, sentences)
        if self.training:
            words = words.masked_fill(torch.rand(len(words)) < WORD_DROPOUT, 0)
        own = self.words(words)
        around = torch.cat([torch.cat([own[:1], own[:-1]]), own, torch.cat([own[1:], own[-1:]])], dim=1)
        found, lengths = self.filters(around).relu(), edges.diff()
        places, opening = torch.arange(len(words)), edges[:-1, None] + torch.arange(OPENING_WORDS)
        pooled = [F.embedding_bag(places, found, edges[:-1], mode=mode) for mode in ("max", "mean")]
        pooled.append(F.embedding_bag(opening.minimum(edges[1:, None] - 1), found, mode="max"))
        vectors = self.sentence(torch.cat([self.dropout(torch.cat(pooled, dim=1)), features], dim=1)).tanh()
        read = self.document(self.dropout(vectors)[None], torch.tensor([len(lengths)]))[0]
        both = self.dropout(torch.cat([vectors, read], dim=1))
        return [self.actors(both), self.types(both), self.opens(both)]


def shingles(document: Document) -> set[str]:
    words = [word for word in document.text.split() if word.isalpha()]
    return {" ".join(words[n : n + SHINGLE]) for n in range(len(words) - SHINGLE)}


def decisions(public: Path) -> dict[str, list[Document]]:
    """By part. A decision counts as one of echr's if a third of its wording is there."""
    corpus = read_corpus([public / "rmu-echr/decisions"])
    others = list(map(shingles, read_corpus([public / "echr/judgments"]).documents))
    parts: dict[str, list[Document]] = {"train": [], "dev": [], "test": []}
    for document in corpus.documents:
        own = shingles(document)
        if corpus.parts[document.id] == "train" and any(len(own & other) > len(own) / 3 for other in others):
            print(f"Left out, since echr may have it: {document.id}")
        else:
            parts[corpus.parts[document.id]].append(document)
    return parts


def example_of(text: Text, zoner: Zoner) -> Example:
    """A sentence has the labels of its middle word."""
    sentences = zoner.sentences(text.outline)
    middles = (sentences.edges[:-1] + sentences.edges[1:]) // 2
    actors, types, opens = np.zeros_like(middles), np.full_like(middles, UNKNOWN), np.zeros(len(middles), np.float32)
    for span in marked_in(text, Task(name="own")):
        inside = np.flatnonzero((span.first <= middles) & (middles < span.last))
        actors[inside], opens[inside[:1]] = 1 + zoner.actors.index(span.attributes["actor"]), span.links is not None
        if kind := span.attributes.get("legal-type"):
            types[inside] = zoner.types.index(kind)
    return Example(sentences, actors, types, opens)


def class_weights(labels: Sequence[np.ndarray]) -> Tensor:
    counts = np.bincount((every := np.concatenate(labels))[every >= 0]) + 20
    weights = counts**-BALANCE
    return torch.tensor(weights * counts.sum() / (weights @ counts), dtype=torch.float32)


def steps_of(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """A long decision is cut at other places in each epoch."""
    parts = []
    for example in examples:
        n, size = len(example.actors), SENTENCES_IN_STEP
        cuts = [0, *range(rng.randint(size // 2, 3 * size // 2), n - size // 4, size), n]
        parts += map(example.part, cuts, cuts[1:])
    return rng.sample(parts, len(parts))


def trained(train: Sequence[Text], dev: Sequence[Text]) -> Zoner:
    counts = Counter(word_form(word) for text in train for words, _ in text.outline.paragraphs for word in words)
    spans = [span for text in train for span in text.document.spans]
    actors, types = (sorted({s.attributes.get(name) or "" for s in spans} - {""}) for name in ("actor", "legal-type"))
    zoner = Zoner(vocabulary=[word for word, _ in counts.most_common(N_WORDS)], actors=actors, types=types, weights={})
    vectors = derived_vectors(zoner.vocabulary).of(["[UNK]", *zoner.vocabulary])[:, :WORD_WIDTH]
    examples = [example_of(text, zoner) for text in train]
    by_actor, by_type = class_weights([e.actors for e in examples]), class_weights([e.types for e in examples])

    torch.manual_seed(0)
    network, rng = Network(0.5 * vectors / vectors.std(), len(actors), len(types)), random.Random(0)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    average = RunningAverage(list(network.parameters()))
    for epoch in range(EPOCHS):
        for step, example in enumerate(steps := steps_of(examples, rng)):
            optimizer.param_groups[0]["lr"] = RATE * (1 - (epoch + step / len(steps)) / EPOCHS)
            said, true = network(example.sentences), list(map(torch.from_numpy, example[1:]))
            loss = F.cross_entropy(said[0], true[0], by_actor, reduction="sum")
            loss += F.cross_entropy(said[1], true[1], by_type, reduction="sum")
            loss += F.binary_cross_entropy_with_logits(said[2][:, 0], true[2], reduction="sum")
            optimizer.zero_grad()
            (loss / SENTENCES_IN_STEP).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            average.update()
        with average.in_place():
            zoner = replace(zoner, weights={n: w.half().numpy() for n, w in network.state_dict().items()})
        if epoch % 3 == (EPOCHS - 1) % 3:
            print(epoch + 1, {name: round(value, 3) for name, value in zone_figures(zoner, dev).items()}, flush=True)
    return zoner


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    documents = decisions(Path(sys.argv[1]))
    trained(*(list(map(text_of, documents[part])) for part in ("train", "dev"))).save(Path(sys.argv[2]))
