"""Which paragraph to check next: the order of `argora suggest`, kept in the file for each tagger."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from argora._mining.sequences import sequences_of
from argora._mining.suggesting import suggestions
from argora._models.taggers.loading import Tagger
from argora._progress import Progress
from argora._records.documents import Document
from argora._storage import reading
from argora._storage.projects import ProjectFile
from argora._text.layout import reflowed
from argora._workbench.correcting.corrections import Corrections
from argora._workbench.correcting.texts import Text

_KEY = "ranking"


@dataclass(frozen=True)
class Passage:
    """`rank` counts from 1."""

    rank: int
    document: int
    paragraph: int


def rank(store: ProjectFile, texts: Sequence[Text], tagger: Tagger, progress: Progress) -> None:
    """`suggest` skips the documents that the tagger has seen. Here they come last."""
    seen = {digest for digests in tagger.seen.values() for digest in digests}
    documents = [reflowed(Document(str(index), text.text)) for index, text in enumerate(texts)]
    ranked = suggestions(tagger, sequences_of(documents, tagger.task), "uncertainty", progress=progress)
    places = []
    for sequence in sorted((one.sequence for one in ranked), key=lambda sequence: sequence.document.digest in seen):
        text = texts[int(sequence.document.id)]
        places.append((text.number, text.paragraph_at(sequence.start)))
        last = text.paragraph_at(sequence.tokens[-1][0])  # A long paragraph was cut into several.
        places += [(text.number, n) for n in range(places[-1][1] + 1, last + 1)]
    store.keep(tagger.digest, {_KEY: json.dumps(list(dict.fromkeys(places))).encode()})


def ranking_in(store: ProjectFile, tagger: Tagger) -> list[Passage] | None:
    stored = next(store.find(tagger.digest, [_KEY])).get(_KEY)
    with reading(store.path):
        return None if stored is None else [Passage(n, *place) for n, place in enumerate(json.loads(stored), start=1)]


def next_passage(corrections: Corrections, ranking: Sequence[Passage], after: int) -> Passage | None:
    """The first unchecked one below the rank `after`. Those that were passed over come round again."""
    checked = cache(corrections.checked)
    return next((p for p in [*ranking[after:], *ranking[:after]] if p.paragraph not in checked(p.document)), None)
