"""Cut documents into the sequences of tokens that a tagger reads, with their true tags under its task."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from argora._errors import ArgoraError
from argora._inputs.corpora.tags import OUTSIDE, owners_of, tags_of
from argora._models.taggers.loading import Tagger
from argora._models.taggers.tagger import Task
from argora._records.arguments import CLAIMS
from argora._records.documents import Document, Range
from argora._text.layout import sentence_starts

_log = logging.getLogger(__name__)

_ARGUMENT_LABELS = {"claim": "claim", "majorclaim": "major-claim", "premise": "premise"}


class TokenSequence(NamedTuple):
    document: Document
    tokens: list[Range]
    words: list[str]
    tags: list[str]

    @property
    def start(self) -> int:
        return self.tokens[0][0]

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.tokens[-1][1]]


def usual_label(label: str) -> str | None:
    """Claim, major claim or premise, however a corpus spells it."""
    return _ARGUMENT_LABELS.get(re.sub(r"[\W_]+", "", label.casefold()))


def task_label(task: Task, label: str) -> str | None:
    """What a corpus's label becomes, or None if its spans are left untagged."""
    label = task.renamed.get(label, label)
    if label == OUTSIDE:
        return None
    if task.name == "own":
        return label
    usual = usual_label(label)
    return "claim" if usual in CLAIMS else None if task.name == "claim" else usual


def task_for(
    documents: Sequence[Document],
    name: Literal["claim", "claim-premise", "own"] | None,
    renamed: Mapping[str, str],
    sequences: Literal["lines", "sentences"],
) -> Task:
    """Without a name: claims and premises if the corpus has no other labels, and else its own."""
    labels = Counter(span.label for document in documents for span in document.spans)
    if missing := renamed.keys() - labels.keys():
        raise ArgoraError(f"The corpus has no label {min(missing)!r}. It has: {', '.join(sorted(labels)) or 'none'}.")
    others = [
        f"{label} ({n:,})"
        for label, n in labels.items()
        if renamed.get(label) != OUTSIDE and not task_label(Task(renamed=renamed), label)
    ]
    if labels and (bare := [document.id for document in documents if not (document.spans or document.tokenised)]):
        _log.warning(
            "Documents with nothing marked: %d, such as %s. Remove any that are not yet annotated.", len(bare), bare[0]
        )
    if others and name in ("claim", "claim-premise"):
        _log.warning("These spans are left untagged: %s. See --task and --label.", ", ".join(others))
    return Task(name=name or ("own" if others else "claim-premise"), renamed=renamed, sequences=sequences)


def sequences_of(documents: Iterable[Document], task: Task) -> list[TokenSequence]:
    found = []
    for document in documents:
        spans = [replace(span, label=label) for span in document.spans if (label := task_label(task, span.label))]
        rows = [row for line in document.lines() for row in _cut(document, line, task) if row]
        for row, owners in zip(rows, owners_of(rows, spans), strict=True):
            words = [document.text[start:end] for start, end in row]
            found.append(TokenSequence(document, row, words, tags_of(owners)))
    return found


def documents_of(sequences: Iterable[TokenSequence]) -> list[Document]:
    return list({id(sequence.document): sequence.document for sequence in sequences}.values())


def sequences_for(tagger: Tagger, documents: Sequence[Document], split: str) -> list[TokenSequence]:
    """The split "test" is every document that the tagger has neither trained nor stopped on, whatever its name."""
    part = {digest: name for name, digests in tagger.seen.items() for digest in digests}
    chosen = [document for document in documents if split in ("all", part.get(document.digest, "test"))]
    sequences = sequences_of(chosen, tagger.task)
    if not sequences and split == "all":
        raise ArgoraError("These documents hold no words.")
    if not sequences:
        what = "new to" if split == "test" else f"in the {split} split of"
        raise ArgoraError(f"No text here is {what} the model {tagger.name}. Choose another --split.")
    labels = {span.label for document in chosen for span in document.spans}
    if foreign := sorted(label for label in labels if not _is_known(tagger, label)):
        message = f"The model {tagger.name} tags {', '.join(tagger.labels)}, and does not know {', '.join(foreign)}."
        if len(foreign) == len(labels):
            raise ArgoraError(f"{message} Rename the labels, or train with them.")
        _log.warning("%s Those spans count as %s.", message, "missed" if tagger.task.name == "own" else "untagged")
    return sequences


def _is_known(tagger: Tagger, label: str) -> bool:
    """It tags the label, or was told to leave it out."""
    task = tagger.task
    if task.name == "claim" and task_label(replace(task, name="claim-premise"), label):
        return True
    return label in task.renamed or task_label(task, label) in tagger.labels


def _cut(document: Document, line: Range, task: Task) -> list[list[Range]]:
    tokens = document.tokens(*line)
    if task.sequences == "lines":
        return [tokens]
    starts = {line[0] + start for start in sentence_starts(document.text[line[0] : line[1]])}
    rows: list[list[Range]] = [[]]
    for token in tokens:
        if token[0] in starts:
            rows.append([])
        rows[-1].append(token)
    return rows
