"""Find the components of documents and the links between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby

from argora._inputs.corpora.tags import stretches
from argora._mining.components import Structure, structure_of
from argora._mining.components import component_type as component_type
from argora._mining.sequences import sequences_of
from argora._mining.texts import text_of
from argora._models.taggers.bilstm_tagger import BiLSTMTagger
from argora._models.taggers.encoder_tagger import EncoderTagger
from argora._models.taggers.loading import Tagger
from argora._progress import Progress, silent
from argora._ray_cluster import is_on_ray, on_cluster
from argora._records.arguments import Component, MinedText
from argora._records.documents import Document
from argora._records.responses import Response
from argora._text.layout import reflowed

_CHARACTERS_SENT = 100_000


def mine_rows(tagger: Tagger, rows: Sequence[Response], progress: Progress) -> list[MinedText]:
    """Each distinct text is read once, and is its own id."""
    documents = [Document(text, text) for text in dict.fromkeys(row.text for row in rows if not row.reason)]
    found = _on_cluster(tagger, documents, progress) if is_on_ray() else _structures(tagger, documents, progress)
    mined = []
    for row in rows:
        components, relations = ((), ()) if row.reason else found.get(row.text, ((), ()))
        mined.append(
            MinedText(
                id=row.id,
                text=row.text,
                components=components,
                relations=relations,
                pages=row._origin.pages,
                excluded=row.reason,
            )
        )
    return mined


def with_claims(tagger: Tagger, rows: Sequence[Response], progress: Progress) -> list[Response]:
    return [replace(row, mined=mined) for row, mined in zip(rows, mine_rows(tagger, rows, progress), strict=True)]


def _structures(tagger: Tagger, documents: Sequence[Document], progress: Progress = silent) -> dict[str, Structure]:
    if isinstance(tagger, EncoderTagger):
        return dict(_parsed(tagger, documents, progress))
    return dict(_tagged(tagger, documents, progress))


def _on_cluster(tagger: Tagger, documents: Sequence[Document], progress: Progress) -> dict[str, Structure]:
    places = zip(accumulate(len(document.text) for document in documents), documents, strict=True)
    batches = [[d for _, d in theirs] for _, theirs in groupby(places, key=lambda place: place[0] // _CHARACTERS_SENT)]
    found: dict[str, Structure] = {}
    for done, theirs in enumerate(on_cluster(partial(_structures, replace(tagger)), batches), start=1):
        found |= theirs
        progress("Mining", done, len(batches))
    return found


def _parsed(
    tagger: EncoderTagger, documents: Sequence[Document], progress: Progress
) -> Iterator[tuple[str, Structure]]:
    texts = list(map(text_of, documents))
    for text, parse in zip(texts, tagger.parse([text.outline for text in texts], progress), strict=True):
        yield text.document.text, structure_of(text, parse)


def _tagged(tagger: BiLSTMTagger, documents: Sequence[Document], progress: Progress) -> Iterator[tuple[str, Structure]]:
    """This network finds no links, and its attention does not weigh one label against another."""
    sequences = sequences_of(map(reflowed, documents), tagger.task)
    results = zip(sequences, tagger.tag([sequence.words for sequence in sequences], progress), strict=True)
    for text, theirs in groupby(results, key=lambda result: result[0].document.id):
        components: list[Component] = []
        for sequence, tagged in theirs:
            for label, first, last in stretches(tagged.tags):
                start, end = sequence.tokens[first][0], sequence.tokens[last - 1][1]
                score, id_ = round(float(tagged.confidence[first:last].mean()), 3), f"T{len(components) + 1}"
                components.append(
                    Component(
                        id=id_, type=component_type(label), start=start, end=end, score=score, text=text[start:end]
                    )
                )
        yield text, (tuple(components), ())
