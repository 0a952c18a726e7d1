"""Measure the links, actors and flags that a tagger finds in raw text."""

from collections.abc import Sequence

from argora._mining.naming import name_key
from argora._mining.positions import STANCE
from argora._mining.texts import Marked
from argora._models.taggers.encoder_tagger import Found
from argora._models.taggers.trees import RELATIONS
from argora._records.arguments import FLAGS

Compared = Sequence[tuple[Sequence[Marked], Sequence[Found]]]
"""For each text, the true spans and those found."""


def structure_figures(texts: Compared) -> dict[str, float]:
    """Only for what the texts have."""
    figures: dict[str, float] = {}
    spans = [span for true, _ in texts for span in true]
    if relations := {relation for span in spans for _, relation in span.links or ()}:
        figures |= {"relation_f1": relation_f1(texts, 1.0), "relation_overlap_f1": relation_f1(texts, 0.5)}
    if "attack" in relations:
        figures["attack_f1"] = relation_f1(texts, 0.5, ["attack"])
    if any("actor" in span.attributes for span in spans):
        figures["actor_accuracy"] = actor_accuracy(texts)
    flags = (flag for flag in FLAGS if any(span.attributes.get(flag) == "true" for span in spans))
    return figures | {f"{flag}_f1": flag_f1(texts, flag) for flag in flags}


def relation_f1(texts: Compared, least_overlap: float, relations: Sequence[str] = RELATIONS) -> float:
    """A link is right if both its ends match true spans, whatever their labels, and its relation is the true one.

    Where a text marks stances in place of links to its thesis, a link that stands for a stance is not counted.
    """
    hits = total = 0
    for true, said in texts:
        twins, has_stances = twins_of(true, said, least_overlap), any(STANCE in span.attributes for span in true)
        wanted = {(n, *link) for n, span in enumerate(true) for link in span.links or () if link[1] in relations}
        offered = [
            (twins.get(index), twins.get(link.target), link.relation)
            for index, span in enumerate(said)
            if (link := span.link) and link.relation in relations and not (has_stances and STANCE in span.attributes)
        ]
        hits, total = hits + len(wanted.intersection(offered)), total + len(wanted) + len(offered)
    return 2 * hits / total if total else 0.0


def flag_f1(texts: Compared, flag: str) -> float:
    """A true span whose flag is unknown counts neither way."""
    hits = total = 0
    for true, said in texts:
        twins = twins_of(true, said, 0.5)
        offered = [
            true[twins[n]].attributes.get(flag) if n in twins else None
            for n, s in enumerate(said)
            if flag in s.attributes
        ]
        hits += offered.count("true")
        total += offered.count("true") + offered.count(None) + sum(span.attributes.get(flag) == "true" for span in true)
    return 2 * hits / total if total else 0.0


def actor_accuracy(texts: Compared) -> float:
    """Over the spans with an actor that were found with their label, at half overlap."""
    pairs = [(true[twin], said[index]) for true, said in texts for index, twin in twins_of(true, said, 0.5).items()]
    rights = [
        name_key(true.attributes["actor"]) == name_key(said.attributes.get("actor", ""))
        for true, said in pairs
        if "actor" in true.attributes and true.label == said.label
    ]
    return sum(rights) / len(rights) if rights else 0.0


def twins_of(true: Sequence[Marked], said: Sequence[Found], least_overlap: float) -> dict[int, int]:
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
