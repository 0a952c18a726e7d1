"""Measure the zoner as Habernal et al. (2022) measure their models: macro F1 over B- and I- tags, and O."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from argora._evaluation.tagger import token_figures
from argora._inputs.corpora.tags import OUTSIDE
from argora._mining.texts import Text, marked_in
from argora._models.taggers.tagger import Task
from argora._models.taggers.zoner import Zoner, Zones


def zone_figures(zoner: Zoner, texts: Sequence[Text]) -> dict[str, float]:
    zoned = [(text, zoner.zones(text.outline)) for text in texts]
    figures: dict[str, float] = {}
    for name, field in (("actor", "actors"), ("legal-type", "types")):
        true = [_true_tags(text, name) for text in texts]
        said = [list(_tags(text, zones, getattr(zones, field))) for text, zones in zoned]
        figures |= {f"{name}_{measure}": value for measure, value in token_figures(true, said).items()}
    return figures


def _true_tags(text: Text, attribute: str) -> list[str]:
    tags = [OUTSIDE] * int(text.outline.edges[-1])
    for span in marked_in(text, Task(name="own")):
        if value := span.attributes.get(attribute):
            tags[span.first : span.last] = [f"I-{value}"] * (span.last - span.first)
            tags[span.first] = f"{'I' if span.links is None else 'B'}-{value}"
    return tags


def _tags(text: Text, zones: Zones, labels: Sequence[str]) -> Iterator[str]:
    """As in the corpus, a paragraph's number lies outside the argument that begins there."""
    words = [word for paragraph in text.outline.paragraphs for word in paragraph.words]
    for index, (first, last) in enumerate(pairwise(zones.edges.tolist())):
        is_numbered = last - first > 2 and words[first].isdigit() and words[first + 1] == "."
        begin = first + 2 * is_numbered if zones.opens[index] else first - 1
        for word in range(first, last):
            is_inside = zones.is_argument[index] and word >= begin
            yield f"{'B' if word == begin else 'I'}-{labels[index]}" if is_inside else OUTSIDE
