"""Have a tagger of either network tag sequences of tokens."""

from collections.abc import Iterator, Sequence

import numpy as np

from argora._inputs.corpora.tags import OUTSIDE
from argora._mining.sequences import TokenSequence, documents_of
from argora._mining.texts import Text, text_of
from argora._models.taggers.bilstm_tagger import BiLSTMTagger
from argora._models.taggers.encoder_tagger import EncoderTagger, Parse
from argora._models.taggers.loading import Tagger
from argora._models.taggers.tagger import Tagged
from argora._progress import Progress, silent


def tag(tagger: Tagger, sequences: Sequence[TokenSequence], progress: Progress = silent) -> list[Tagged]:
    if isinstance(tagger, BiLSTMTagger):
        return tagger.tag([sequence.words for sequence in sequences], progress)
    return tags_in(parse_all(tagger, sequences, progress), sequences)


def parse_all(
    tagger: EncoderTagger, sequences: Sequence[TokenSequence], progress: Progress
) -> list[tuple[Text, Parse]]:
    """The encoder tagger reads the whole document of each sequence."""
    texts = list(map(text_of, documents_of(sequences)))
    return list(zip(texts, tagger.parse([text.outline for text in texts], progress), strict=True))


def tags_in(parsed: Sequence[tuple[Text, Parse]], sequences: Sequence[TokenSequence]) -> list[Tagged]:
    """As in the true tags, a span that runs on from the sequence before begins again."""
    wholes = {id(text.document): _whole(text, parse) for text, parse in parsed}
    return list(_cut(wholes, sequences))


def _whole(text: Text, parse: Parse) -> tuple[np.ndarray, Tagged]:
    tags, confidence = [OUTSIDE] * len(parse.inside), 1 - parse.inside
    for span in parse.spans:
        inside = parse.inside[span.first : span.last]
        tags[span.first : span.last] = [f"B-{span.label}", *[f"I-{span.label}"] * (len(inside) - 1)]
        confidence[span.first : span.last] = inside * span.score / max(inside.mean(), 1e-9)
    return np.array([start for row in text.rows for start, _ in row]), Tagged(tags, confidence, parse.attention)


def _cut(wholes: dict[int, tuple[np.ndarray, Tagged]], sequences: Sequence[TokenSequence]) -> Iterator[Tagged]:
    for sequence in sequences:
        starts, whole = wholes[id(sequence.document)]
        first = int(np.searchsorted(starts, sequence.start))
        words = slice(first, first + len(sequence.tokens))
        opening, *others = whole.tags[words]
        tags = [opening if opening == OUTSIDE else f"B-{opening[2:]}", *others]
        yield Tagged(tags, whole.confidence[words], whole.attention[words])
