"""Word vector, casing and characters; attention; two BiLSTMs; softmax or CRF. Figure 1 of Frau et al. (2019)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from argora._models.taggers import bilstm_inputs as inputs
from argora._models.taggers.bilstm_inputs import Architecture
from argora._models.taggers.word_vectors import WordVectors
from argora._training.tagger.attention import ContextAttention, WordAttention
from argora._training.tagger.crf import CRF


class BiLSTM(nn.Module):
    """Two of PyTorch's LSTMs. The second reads each sequence backwards from its own end, so padding changes nothing.

    That is several times faster on a CPU than a packed sequence.
    """

    def __init__(self, input_width: int, units: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(input_width, units, batch_first=True) for _ in range(2))

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        rows = torch.arange(len(x), device=x.device)[:, None]
        mirrored = (lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1]
        flat = (rows * x.shape[1] + mirrored).flatten()

        def mirror(states: Tensor) -> Tensor:
            return states.flatten(end_dim=1).index_select(0, flat).view(states.shape)

        return torch.cat([self.ahead(x)[0], mirror(self.back(mirror(x))[0])], dim=-1)


class Characters(nn.Module):
    """A vector for each word from its letters: max-pooled filters, or the last states of a BiLSTM."""

    def __init__(self, architecture: Architecture, alphabet: str) -> None:
        super().__init__()
        width, self.is_cnn = architecture.character_width, architecture.characters == "cnn"
        self.embedding = nn.Embedding(inputs.N_SPECIAL_CHARACTERS + len(alphabet), width)
        if self.is_cnn:
            self.convolution = nn.Conv1d(width, inputs.CHARACTER_FILTERS, inputs.FILTER_WIDTH, padding="same")
        else:
            self.lstm = BiLSTM(width, inputs.CHARACTER_UNITS)
        self.width = inputs.CHARACTER_FILTERS if self.is_cnn else 2 * inputs.CHARACTER_UNITS

    def forward(self, ids: Tensor) -> Tensor:
        lengths = (ids > 0).sum(dim=1)
        ids = ids[:, : int(lengths.max())]
        letters = self.embedding(ids) * (ids > 0)[..., None]
        if self.is_cnn:
            return self.convolution(letters.transpose(1, 2)).masked_fill(ids[:, None] == 0, -torch.inf).max(dim=2)[0]
        ahead, back = self.lstm(letters, lengths).chunk(2, dim=-1)
        return torch.cat([ahead[torch.arange(len(ids)), lengths - 1], back[:, 0]], dim=-1)


class TaggerNetwork(nn.Module):
    """Dropout is on the input of each BiLSTM and of the classifier. PyTorch's LSTM has no recurrent dropout."""

    def __init__(
        self, architecture: Architecture, vectors: WordVectors, alphabet: str, tags: Sequence[str], dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.vectors, self.alphabet, self.dropout = vectors, alphabet, dropout
        self.casing = nn.Embedding(len(inputs.CASINGS), inputs.CASING_WIDTH)
        self.characters = None if architecture.characters == "none" else Characters(architecture, alphabet)
        width = vectors.width + inputs.CASING_WIDTH + (self.characters.width if self.characters else 0)
        units = architecture.units
        self.layers = nn.ModuleList([BiLSTM(width, units), BiLSTM(2 * units, units)])
        self.classifier = nn.Linear(2 * units, len(tags))
        self.crf = CRF(tags) if architecture.output == "crf" else None
        # Made last, so that with one seed the variants start from the same weights in every other layer.
        self.attention: nn.Module | None = None
        if architecture.attention == "word":
            self.attention = WordAttention(width, architecture.activation)
        elif architecture.attention == "context":
            self.attention = ContextAttention(architecture.context_length, architecture.activation)

    def forward(self, sequences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Each tag's score (batch, tokens, tags), and the attention (batch, tokens)."""
        lengths = self._tensor([len(words) for words in sequences])
        row = {word: 1 + index for index, word in enumerate(dict.fromkeys(w for words in sequences for w in words))}
        rows = pad_sequence([self._tensor([row[word] for word in words]) for words in sequences], batch_first=True)
        x = F.embedding(rows, F.pad(self._features(list(row)), (0, 0, 1, 0)))
        attention = self.attention(x, lengths) if self.attention else x.new_ones(rows.shape)
        x = x * attention[..., None]
        for layer in self.layers:
            x = layer(self._dropped(x), lengths)
        return self.classifier(self._dropped(x)), attention

    def loss(self, sequences: Sequence[Sequence[str]], tags: Sequence[Sequence[int]]) -> Tensor:
        """The negative log-likelihood, summed over the batch."""
        scores, _ = self(sequences)
        true = pad_sequence([self._tensor(row) for row in tags], batch_first=True, padding_value=-1)
        if self.crf:
            return self.crf(scores, true.clamp(min=0), (true >= 0).sum(dim=1)).sum()
        return F.cross_entropy(scores.flatten(end_dim=1), true.flatten(), ignore_index=-1, reduction="sum")

    def export(self) -> dict[str, np.ndarray]:
        """Named as `BiLSTMTagger` reads them."""
        tensors = dict(self.state_dict()) | (self.crf.export() if self.crf else {})
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}

    def _features(self, words: Sequence[str]) -> Tensor:
        parts = [self._tensor(self.vectors.of(words)), self.casing(self._tensor(list(map(inputs.casing, words))))]
        if self.characters:
            parts.append(self.characters(self._tensor(inputs.character_ids(words, self.alphabet))))
        return torch.cat(parts, dim=-1)

    def _dropped(self, x: Tensor) -> Tensor:
        """One mask for all the tokens of a sequence, as in the authors' Keras layers (Gal and Ghahramani 2016)."""
        return x * F.dropout(x.new_ones(len(x), 1, x.shape[2]), self.dropout, self.training)

    def _tensor(self, values: Sequence[int] | np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.casing.weight.device)
