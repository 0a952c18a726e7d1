"""The hub encoder with an adapter; a BiLSTM-CRF that finds the spans; a second BiLSTM that labels and links them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from argora._inputs.corpora.tags import tag_set
from argora._models.hub import WIDTH
from argora._models.taggers.encoder_tagger import Attribute, EncoderArchitecture, EncoderTagger
from argora._models.taggers.outline import OFFSETS, PAIR_FEATURES, REACH, SPAN_FEATURES, WORD_FEATURES, Placed
from argora._models.taggers.speakers import NAMED, knows_voices
from argora._models.taggers.trees import RELATIONS
from argora._records.arguments import FLAGS, VOICE
from argora._training.adapter import adapter_of, load_adapter
from argora._training.packing import packed, token_states
from argora._training.tagger.crf import CRF
from argora._training.tagger.encoder_examples import Example
from argora._training.tagger.network import BiLSTM
from argora._training.transformer import Transformer, encoder_folder

_MASKED_SHARE = 0.1
_FIRST_WORD_ID = 2000
"""Lower token ids are markers, single characters and the four commonest words."""
_WORDS_IN_SPAN = 20
_SIDE_WEIGHT = 0.3
_UNKNOWN = -100
_FOR_LABELS = ("word_labels.", "votes.", "labels.")


class Words(NamedTuple):
    """Each (words, width), for one example."""

    states: Tensor
    features: Tensor
    read: Tensor


class EncoderNetwork(nn.Module):
    """For the words of a paragraph, with the encoder's states h and their places f, and for the spans of a text:

    r           = BiLSTM([h; f])                    a CRF over r finds where spans begin and end
    x_i         = tanh(W [r at both ends; mean r before; mean r; mean h; places])
    z           = x + BiLSTM(x)
    a_w         = sigmoid(g . h_w)                  the attention on word w
    label(i)    = L z_i + sum_w a_w V h_w / sum_w a_w   over the span and the words that introduce it
    link(i, j)  = R relu(A z_i + B z_j + C z_i * D z_j + E [how far apart])   one softmax with root(z_i), for no link
    speaker(w)  = S [r_w; h_w]                      whether the word names someone whose view is reported
    """

    def __init__(
        self,
        architecture: EncoderArchitecture,
        labels: Sequence[str],
        attributes: Mapping[str, Attribute],
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.label_names, self.described, self.dropout = list(labels), attributes, dropout
        base = Transformer.load(encoder_folder(), hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
        base.add_adapter(architecture.rank)
        tokenizer, self.encoder = base.tokenizer, base.model
        self.mask_id = tokenizer.mask_token_id
        units, width = architecture.units, 2 * architecture.units
        self.words = BiLSTM(WIDTH + WORD_FEATURES, units)
        self.boundaries, self.crf = nn.Linear(width, 3), CRF(tag_set(["span"]))
        self.word_labels = nn.Linear(width, 1 + len(labels))
        self.attention, self.votes = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, len(labels))
        self.span = nn.Linear(4 * width + WIDTH + WORD_FEATURES + SPAN_FEATURES, width)
        self.spans = BiLSTM(width, units)
        self.labels, self.root = nn.Linear(width, len(labels)), nn.Linear(width, 1)
        self.attributes = nn.ModuleList(nn.Linear(width, 1 + len(one["values"])) for one in attributes.values())
        self.ends, self.apart = nn.Linear(width, 4 * units), nn.Linear(PAIR_FEATURES, units)
        self.links = nn.Linear(units, len(RELATIONS))
        nn.init.normal_(self.apart.weight, std=0.5)
        has_voices = VOICE in attributes and knows_voices(attributes[VOICE]["values"])
        self.speakers = nn.Linear(width + WIDTH, 1 + len(NAMED)) if has_voices else None

    def read(self, batch: Sequence[Example]) -> tuple[list[Words], Tensor]:
        """Each example's words, and the boundary scores (paragraphs, words, 3)."""
        sizes = _paragraph_sizes(batch)
        lengths, states = self._tensor(sizes), self._word_states(batch)
        features = self._tensor(
            np.concatenate([e.outline.word_features(index) for e in batch for index in range(len(e.pieces))])
        )
        inputs = pad_sequence(list(torch.cat([self._dropped(states), features], dim=1).split(sizes)), batch_first=True)
        padded = self._dropped(self.words(inputs, lengths))
        read = padded[torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]]
        parts = (part.split([example.n_words for example in batch]) for part in (states, features, read))
        return [Words(*theirs) for theirs in zip(*parts, strict=True)], self.boundaries(padded)

    def judge(self, placed: Placed, words: Words) -> tuple[Tensor, Tensor, Tensor, list[Tensor]]:
        """For each span, the scores of its labels, the words' part in those, and the scores of links and attributes."""
        vectors, votes = self._span_vectors(placed, words)
        attributes = [head(vectors) for head in self.attributes]
        return self.labels(vectors) + votes, votes, self._link_scores(vectors, placed), attributes

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """The negative log-likelihood of the boundaries, labels, attributes and links, for a span's worth of words."""
        sizes, (read, boundaries) = _paragraph_sizes(batch), self.read(batch)
        paths = self._tensor(np.concatenate([example.path for example in batch])).split(sizes)
        total = self.crf(boundaries, pad_sequence(list(paths), batch_first=True), self._tensor(sizes)).sum()
        for example, words in zip(batch, read, strict=True):
            said, true = self.word_labels(words.read), self._tensor(self._word_labels(example))
            total = total + F.cross_entropy(said, true, reduction="sum") / _WORDS_IN_SPAN
            if self.speakers:
                said = self.speakers(torch.cat([words.read, words.states], dim=1))
                total = total + _SIDE_WEIGHT * F.cross_entropy(said, self._tensor(example.speakers), reduction="sum")
            total = total + (self._span_loss(example, words) if example.spans else 0)
        return total * _WORDS_IN_SPAN / sum(sizes)

    def export(self) -> dict[str, np.ndarray]:
        """Named as `EncoderTagger` reads them, at half precision."""
        tensors = {n: t for n, t in self.state_dict().items() if not n.startswith("encoder.")}
        tensors |= self.crf.export() | adapter_of(self.encoder)
        return {name: tensor.detach().half().cpu().numpy() for name, tensor in tensors.items()}

    @torch.no_grad()
    def start_from(self, tagger: EncoderTagger) -> None:
        """Take over its adapter and layers. Those for labels, and for each attribute, are taken only if they fit."""
        load_adapter(self.encoder, tagger.weights)
        own = _FOR_LABELS * (tagger.labels != self.label_names)
        for name, weight in self.named_parameters():
            if not name.startswith(("encoder.", "attributes.", *own)) and name in tagger.weights:
                weight.copy_(torch.from_numpy(tagger.weights[name].astype(np.float32)))
        theirs = {name: (number, known["values"]) for number, (name, known) in enumerate(tagger.attributes.items())}
        for head, (name, attribute) in zip(self.attributes, self.described.items(), strict=True):
            number, values = theirs.get(name, (0, []))
            if values and set(attribute["values"]) <= set(values):
                rows = [0, *(1 + values.index(value) for value in attribute["values"])]
                for part, weight in head.named_parameters():
                    weight.copy_(
                        torch.from_numpy(tagger.weights[f"attributes.{number}.{part}"][rows].astype(np.float32))
                    )

    def _word_states(self, batch: Sequence[Example]) -> Tensor:
        """In training some pieces are masked, so that no one word can be leant on."""
        pieces = [theirs for example in batch for theirs in example.pieces]
        tokens, positions, owners, mask = packed(
            [w for theirs in pieces for w in theirs.windows], self.root.bias.device
        )
        if self.training:
            is_masked = (torch.rand(tokens.shape, device=tokens.device) < _MASKED_SHARE) & (tokens >= _FIRST_WORD_ID)
            tokens = tokens.masked_fill(is_masked, self.mask_id)
        states = token_states(self.encoder, tokens, positions, mask).flatten(end_dim=1)
        starts = np.cumsum([0, *(sum(map(len, theirs.windows)) for theirs in pieces)])
        kept = self._tensor(np.concatenate([start + p.kept for start, p in zip(starts, pieces, strict=False)]))
        counts = self._tensor(np.concatenate([theirs.counts for theirs in pieces]))
        rows = states.index_select(0, owners.flatten().argsort(stable=True)[kept])
        return rows.new_zeros(len(counts), WIDTH).index_add(0, torch.repeat_interleave(counts), rows) / counts[:, None]

    def _word_labels(self, example: Example) -> np.ndarray:
        labels = np.zeros(example.n_words, dtype=np.int64)
        for first, last, label, *_ in example.spans:
            labels[first:last] = 1 + self.label_names.index(label)
        return labels

    def _span_loss(self, example: Example, words: Words) -> Tensor:
        placed = example.outline.place([(span.first, span.last) for span in example.spans])
        scores, votes, links, attributes = self.judge(placed, words)
        labels = self._tensor([self.label_names.index(span.label) for span in example.spans])
        # The words' votes must also do alone, or they would not show why a span has its label.
        losses = [(1.0, scores, labels), (_SIDE_WEIGHT, votes, labels)]
        for theirs, (name, attribute) in zip(attributes, self.described.items(), strict=True):
            numbers = {None: 0} | {value: number for number, value in enumerate(attribute["values"], start=1)}
            true = [
                numbers.get(span.attributes.get(name), _UNKNOWN) if span.label in attribute["labels"] else _UNKNOWN
                for span in example.spans
            ]
            losses.append((1.0 if name in (VOICE, *FLAGS) else _SIDE_WEIGHT, theirs, self._tensor(true)))
        choices = [_choice(index, span.links) for index, span in enumerate(example.spans)]
        losses.append((1.0, links, self._tensor(choices)))
        return torch.stack([w * F.cross_entropy(said, true, reduction="sum") for w, said, true in losses]).sum()

    def _span_vectors(self, placed: Placed, words: Words) -> tuple[Tensor, Tensor]:
        lead, first, last = map(self._tensor, placed[:3])
        places = torch.arange(len(words.states), device=first.device)
        before, within = (
            ((places >= a[:, None]) & (places < b[:, None])).float() for a, b in ((lead, first), (first, last))
        )
        attention = (before + within) * self.attention(words.states).sigmoid().T
        votes = attention @ self.votes(self._dropped(words.states)) / (attention.sum(dim=1, keepdim=True) + 1e-6)
        before, within = (part / part.sum(dim=1, keepdim=True).clamp(min=1) for part in (before, within))
        ends = words.read[first], words.read[last - 1]
        means = before @ words.read, within @ words.read, self._dropped(within @ words.states)
        vectors = self.span(
            torch.cat([*ends, *means, words.features[first], self._tensor(placed.features)], dim=1)
        ).tanh()
        read = self.spans(self._dropped(vectors)[None], self._tensor([len(vectors)]))[0]
        return self._dropped(vectors + read), votes

    def _link_scores(self, vectors: Tensor, placed: Placed) -> Tensor:
        """Shaped (spans, offsets * relations + 1)."""
        source, target, asks, answers = self.ends(vectors).chunk(4, dim=1)
        theirs, apart = self._tensor(placed.targets), self.apart(self._tensor(placed.pair_features))
        pairs = source[:, None] + target[theirs] + asks[:, None] * answers[theirs] + apart
        scores = self.links(pairs.relu()).masked_fill(theirs[..., None] < 0, -torch.inf)
        return torch.cat([scores.flatten(start_dim=1), self.root(vectors)], dim=1)

    def _dropped(self, x: Tensor) -> Tensor:
        return F.dropout(x, self.dropout, self.training)

    def _tensor(self, values: Sequence[int] | np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.root.bias.device)


def _paragraph_sizes(batch: Sequence[Example]) -> list[int]:
    return [len(paragraph.words) for example in batch for paragraph in example.outline.paragraphs]


def _choice(index: int, links: Sequence[tuple[int, str]] | None) -> int:
    """The column of a span's nearest link."""
    if not links:
        return _UNKNOWN if links is None else len(OFFSETS) * len(RELATIONS)
    target, relation = min(links, key=lambda link: abs(link[0] - index))
    if abs(target - index) > REACH:
        return _UNKNOWN
    return OFFSETS.tolist().index(target - index) * len(RELATIONS) + RELATIONS.index(relation)
