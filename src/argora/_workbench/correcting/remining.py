"""Have a retrained tagger mark the paragraphs that no one has touched."""

from collections.abc import Sequence
from typing import Any

from argora._mining.mining import component_type, mine_rows
from argora._models.taggers.loading import Tagger
from argora._progress import Progress
from argora._records.arguments import MinedText
from argora._records.responses import Response
from argora._storage.projects import Changes
from argora._workbench.correcting.corrections import About
from argora._workbench.correcting.texts import Text, marks_of


def remined(texts: Sequence[Text], about: About, tagger: Tagger, progress: Progress) -> Changes:
    types = list(dict.fromkeys([*about.types, *map(component_type, tagger.labels)]))
    now = about.model_copy(update={"model": tagger.name, "model_digest": tagger.digest, "types": types})
    changes: dict[tuple[str, str], Any] = dict(now.as_fact())
    texts = [text for text in texts if len(text.states) < len(text.paragraphs)]
    mined = mine_rows(tagger, [Response(id=text.id, text=text.text) for text in texts], progress)
    for text, found in zip(texts, mined, strict=True):
        changes |= _replaced(text, found)
    return changes


def _replaced(text: Text, found: MinedText) -> Changes:
    """What a touched paragraph links to stays as well. So no old link leads to a new mark, or closes a circle."""
    touched = [id_ for id_ in text.components if text.paragraph_of(id_) in text.states]
    kept = {other for id_ in touched for other in text.above(id_)}
    marks = marks_of(found, text.next_number())
    stand_ins: dict[str | None, str | None] = {}
    for id_, mark in marks.items():
        paragraph = text.paragraph_at(mark.start)
        rivals = [other for other in text.overlapping(mark.start, mark.end) if other in kept]
        is_free = not rivals and paragraph not in text.states and mark.end <= text.paragraphs[paragraph][1]
        stand_ins[id_] = id_ if is_free else next(iter(rivals), None)
    changes: dict[tuple[str, str], Any] = {}
    for id_ in text.components.keys() - kept:
        changes |= text.component_fact(id_, None)
    for id_, mark in marks.items():
        if stand_ins[id_] == id_:
            target = stand_ins.get(mark.target)
            changes |= text.component_fact(id_, mark.but(target=target, link=mark.link if target else None))
    return changes
