"""Measure a tagger's tags against the true ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from argora._evaluation.structure import structure_figures
from argora._inputs.corpora.tags import Stretch, stretches
from argora._mining.components import settled
from argora._mining.sequences import TokenSequence
from argora._mining.tagging import parse_all, tag, tags_in
from argora._mining.texts import marked_in
from argora._models.taggers.encoder_tagger import EncoderTagger
from argora._models.taggers.loading import Tagger
from argora._progress import Progress, silent

Tags = Sequence[Sequence[str]]

TAG_MEANINGS = {
    "accuracy": "Accuracy",
    "weighted_f1": "Token F1, weighted",
    "macro_f1": "Token F1, macro",
    "span_f1": "Span F1, exact",
    "overlap_f1": "Span F1, 50% overlap",
}
MEANINGS = {
    **TAG_MEANINGS,
    "relation_f1": "Relation F1, exact",
    "relation_overlap_f1": "Relation F1, 50% overlap",
    "attack_f1": "Attack F1, 50% overlap",
    "actor_accuracy": "Actor accuracy",
    "main_f1": "Main claim F1, 50% overlap",
    "rejected_f1": "Rejected view F1, 50% overlap",
}


def tagger_figures(
    tagger: Tagger, sequences: Sequence[TokenSequence], progress: Progress = silent
) -> dict[str, dict[str, float]]:
    """An encoder tagger also gets figures for the relations and actors that the documents have."""
    true = [sequence.tags for sequence in sequences]
    if not isinstance(tagger, EncoderTagger):
        return scored(true, [result.tags for result in tag(tagger, sequences, progress)])
    parsed = parse_all(tagger, sequences, progress)
    figures = scored(true, [result.tags for result in tags_in(parsed, sequences)])
    figures["model"] |= structure_figures(
        [(marked_in(text, tagger.task), settled(text, parse)) for text, parse in parsed]
    )
    return figures


def scored(true: Tags, said: Tags) -> dict[str, dict[str, float]]:
    """The figures of the "model", and of the "majority" baseline, which gives every token the commonest true tag."""
    commonest, _ = Counter(tag for tags in true for tag in tags).most_common(1)[0]
    return {"model": _figures(true, said), "majority": _figures(true, [[commonest] * len(tags) for tags in true])}


def columns_of(parts: Mapping[str, Mapping[str, Mapping[str, float]]]) -> dict[str, Mapping[str, float]]:
    """The model's figures on each part of a split, and the baseline's on the last, under their headings."""
    last = list(parts)[-1]
    return {part.capitalize(): theirs["model"] for part, theirs in parts.items()} | {
        "Majority": parts[last]["majority"]
    }


def _figures(true: Tags, said: Tags) -> dict[str, float]:
    return {**token_figures(true, said), "span_f1": span_f1(true, said, 1.0), "overlap_f1": span_f1(true, said, 0.5)}


def token_figures(true: Tags, said: Tags) -> dict[str, float]:
    """Over every tag that is true or said, O included, with B- and I- apart."""
    pairs = [pair for ours, theirs in zip(true, said, strict=True) for pair in zip(ours, theirs, strict=True)]
    n_true, n_said = Counter(tag for tag, _ in pairs), Counter(tag for _, tag in pairs)
    hits = Counter(tag for tag, other in pairs if tag == other)
    f1 = {tag: 2 * hits[tag] / total for tag, total in (n_true + n_said).items()}
    return {
        "accuracy": hits.total() / len(pairs),
        "weighted_f1": fmean(f1.values(), [n_true[tag] for tag in f1]),
        "macro_f1": fmean(f1.values()),
    }


def span_f1(true: Tags, said: Tags, least_overlap: float) -> float:
    """Two spans of one label match if they share that much of the longer one's tokens. Each matches once at most."""
    hits = total = 0
    for ours, theirs in zip(true, said, strict=True):
        wanted, offered = stretches(ours), stretches(theirs)
        total += len(wanted) + len(offered)
        for span in wanted:
            if match := next((other for other in offered if _overlap(span, other) >= least_overlap), None):
                offered.remove(match)
                hits += 1
    return 2 * hits / total if total else 0.0


def _overlap(one: Stretch, other: Stretch) -> float:
    shared = min(one.last, other.last) - max(one.first, other.first)
    return (one.label == other.label) * shared / max(one.last - one.first, other.last - other.first)
