"""Rank unlabelled passages by how much a tagger stands to learn from them."""

import hashlib
import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from argora._errors import ArgoraError
from argora._inputs.corpora.brat import write_brat
from argora._inputs.corpora.tags import stretches
from argora._mining.sequences import TokenSequence
from argora._mining.tagging import tag
from argora._models.taggers.loading import Tagger
from argora._models.taggers.tagger import Tagged
from argora._progress import Progress, silent
from argora._records.documents import Document, Span, text_digest
from argora._storage import write_text

Method = Literal["uncertainty", "attention", "random"]

_FEWEST_TOKENS = 12
"""Shorter passages, mostly headings, come last by any method."""


class Suggestion(NamedTuple):
    sequence: TokenSequence
    tagged: Tagged
    score: float

    def as_document(self, id_: str) -> Document:
        """The passage alone, with the tagger's spans."""
        tokens, start = self.sequence.tokens, self.sequence.start
        spans = [
            Span(f"T{n}", label, ((tokens[first][0] - start, tokens[last - 1][1] - start),))
            for n, (label, first, last) in enumerate(stretches(self.tagged.tags), start=1)
        ]
        return Document(id_, self.sequence.text + "\n", tuple(spans))


def suggestions(
    tagger: Tagger,
    sequences: Sequence[TokenSequence],
    method: Method,
    *,
    annotated: Collection[TokenSequence] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> list[Suggestion]:
    """Each distinct passage that is not yet annotated, the most useful first.

    uncertainty  the mean probability that a token's label is wrong
    attention    the share of tokens that are not known cue words (Frau et al. 2019)
    """
    if method == "attention" and not tagger.cue_words:
        raise ArgoraError(f"The model {tagger.name} has no attention. Use --method uncertainty, or another model.")
    distinct = {text_digest(sequence.text): sequence for sequence in reversed(sequences)}
    for sequence in annotated:
        distinct.pop(text_digest(sequence.text), None)
    known, ranked = set(tagger.cue_words), []
    results = tag(tagger, list(distinct.values()), progress)
    for (digest, sequence), tagged in zip(distinct.items(), results, strict=True):
        lot = int.from_bytes(hashlib.sha256(f"{seed} {digest}".encode()).digest()[:6]) / 2**48
        scores = {
            "uncertainty": 1 - float(tagged.confidence.mean()),
            "attention": sum(word.lower() not in known for word in sequence.words) / len(sequence.words),
            "random": lot,
        }
        suggestion = Suggestion(sequence, tagged, round(scores[method], 4))
        ranked.append(((len(sequence.words) < _FEWEST_TOKENS, -suggestion.score, lot), suggestion))
    return [suggestion for _, suggestion in sorted(ranked, key=lambda item: item[0])]


def export(chosen: Sequence[Suggestion], tagger: Tagger, method: Method, folder: Path) -> dict[str, Any]:
    """Write a brat document for each passage, named by rank, and suggestions.json, which says where each is from."""
    names = [
        f"{rank:0{len(str(len(chosen)))}}-{suggestion.sequence.document.id.rpartition('/')[2]}"
        for rank, suggestion in enumerate(chosen, start=1)
    ]
    write_brat([s.as_document(name) for name, s in zip(names, chosen, strict=True)], folder, tagger.labels)
    passages = [
        {
            "name": name,
            "document": sequence.document.id,
            "start": sequence.start,
            "end": sequence.start + len(sequence.text),
            "text": sequence.text,
            "score": score,
        }
        for name, (sequence, _, score) in zip(names, chosen, strict=True)
    ]
    listing = {"format": 1, "model": tagger.name, "model_digest": tagger.digest, "method": method, "passages": passages}
    write_text(folder / "suggestions.json", json.dumps(listing, indent=1, ensure_ascii=False) + "\n")
    return listing
