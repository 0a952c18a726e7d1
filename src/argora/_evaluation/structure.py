"""Measure the links and actors that a tagger finds in raw text."""

from collections.abc import Sequence

from argora._mining.texts import Marked
from argora._models.taggers.encoder_tagger import Found

Compared = Sequence[tuple[Sequence[Marked], Sequence[Found]]]
"""For each text, the true spans and those found."""


def structure_figures(texts: Compared) -> dict[str, float]:
    """Only for what the texts have."""
    figures: dict[str, float] = {}
    if any(span.links for true, _ in texts for span in true):
        figures |= {"relation_f1": relation_f1(texts, 1.0), "relation_overlap_f1": relation_f1(texts, 0.5)}
    if any("actor" in span.attributes for true, _ in texts for span in true):
        figures["actor_accuracy"] = actor_accuracy(texts)
    return figures


def relation_f1(texts: Compared, least_overlap: float) -> float:
    """A link is right if both its ends match true spans, whatever their labels, and its relation is the true one."""
    hits = total = 0
    for true, said in texts:
        twins = _twins(true, said, least_overlap)
        wanted = {(index, *link) for index, span in enumerate(true) for link in span.links or ()}
        offered = [(twins.get(n), twins.get(s.link.target), s.link.relation) for n, s in enumerate(said) if s.link]
        hits, total = hits + len(wanted.intersection(offered)), total + len(wanted) + len(offered)
    return 2 * hits / total if total else 0.0


def actor_accuracy(texts: Compared) -> float:
    """Over the claims with an actor that were found with their label, at half overlap."""
    pairs = [(true[twin], said[index]) for true, said in texts for index, twin in _twins(true, said, 0.5).items()]
    rights = [
        true.attributes["actor"] == said.attributes.get("actor")
        for true, said in pairs
        if "actor" in true.attributes and true.label == said.label
    ]
    return sum(rights) / len(rights) if rights else 0.0


def _twins(true: Sequence[Marked], said: Sequence[Found], least_overlap: float) -> dict[int, int]:
    """The true span with which a found one shares that much of the longer one's words."""
    owner = {word: index for index, span in enumerate(true) for word in range(span.first, span.last)}
    twins: dict[int, int] = {}
    for index, span in enumerate(said):
        for twin in sorted({owner[word] for word in range(span.first, span.last) if word in owner}):
            other = true[twin]
            shared = min(span.last, other.last) - max(span.first, other.first)
            if shared >= least_overlap * max(span.last - span.first, other.last - other.first):
                twins.setdefault(index, twin)
    return twins
