"""Yardsticks for benchmarks/mining.py: Eger's relation F1, theses, actors, a baseline, agreement, faithfulness."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from argora._evaluation.structure import Compared, structure_figures, twins_of
from argora._evaluation.tagger import scored
from argora._mining.components import settled
from argora._mining.sequences import sequences_of
from argora._mining.tagging import tags_in
from argora._mining.texts import Marked, Text, marked_in, text_of
from argora._models.taggers.encoder_tagger import EncoderTagger, Found, Parse, Pointer
from argora._models.taggers.outline import Outline
from argora._models.taggers.tagger import Task
from argora._records.documents import Document

Figures = dict[str, float]


def eger_relation_f1(texts: Compared) -> float:
    """As their script counts: a claim's stance links it to the last major claim, and a major claim links to a root."""

    def links(spans: Sequence[Marked | Found], targets: Sequence[tuple[int, str] | None]) -> Iterator[tuple]:
        last_major = next(((s.first, s.last) for s in reversed(spans) if s.label == "MajorClaim"), None)
        for span, link in zip(spans, targets, strict=True):
            if span.label == "Premise" and link:
                yield span.first, span.last, link[1], (spans[link[0]].first, spans[link[0]].last)
            else:
                yield (
                    span.first,
                    span.last,
                    *{"Claim": (span.attributes.get("Stance"), last_major)}.get(span.label, (span.label,)),
                )

    hits = total = 0
    for true, said in texts:
        wanted = set(links(true, [span.links[0] if span.links else None for span in true]))
        offered = set(links(said, [span.link and span.link[:2] for span in said]))
        hits, total = hits + len(wanted & offered), total + len(wanted) + len(offered)
    return 2 * hits / total


def thesis_figures(texts: Compared) -> Figures:
    """For essays. A claim's stance counts as a link to the thesis, and any major claim stands for the thesis."""
    hits = total = 0
    found, marked = [], []
    for true, said in texts:
        twins, major = twins_of(true, said, 0.5), [span for span in true if span.label == "MajorClaim"]
        ends = {index: "thesis" if true[twin] in major else twin for index, twin in twins.items()}
        wanted = {(index, *link) for index, span in enumerate(true) for link in span.links or ()}
        stances = {index: span.attributes.get("Stance") for index, span in enumerate(true)}
        wanted |= {(n, "thesis", "support" if side == "For" else "attack") for n, side in stances.items() if side}
        offered = [(twins.get(n), ends.get(s.link.target), s.link.relation) for n, s in enumerate(said) if s.link]
        hits, total = hits + len(wanted.intersection(offered)), total + len(wanted) + len(offered)
        main = [span for span in said if "main" in span.attributes]
        found.append(any(one.first < other.last and other.first < one.last for one in main for other in major))
        marked.append(len(main))
    return {"thesis_found": fmean(found), "main_marked": fmean(marked), "with_stances_f1": 2 * hits / total}


def actor_recalls(tagger: EncoderTagger, decisions: Sequence[Text]) -> Figures:
    """For applicant, government and court: of the claims found within their true arguments, the share given to them."""
    rights = defaultdict(list)
    for text, parse in zip(decisions, tagger.parse([text.outline for text in decisions]), strict=True):
        true = marked_in(text, Task(name="own"))
        actor_at = {word: span.attributes["actor"] for span in true for word in range(span.first, span.last)}
        for claim in (span for span in settled(text, parse) if span.label == "claim"):
            actor = actor_at.get((claim.first + claim.last) // 2)
            rights[actor].append(claim.attributes.get("actor") == actor)
    recalls = {actor: fmean(rights[actor]) for actor in ("applicant", "government", "court")}
    return recalls | {"mean_recall": fmean(recalls.values()), "claims": sum(len(rights[actor]) for actor in recalls)}


def figures_of(found: Sequence[tuple[Text, Sequence[Found]]], task: Task) -> Figures:
    """For spans that come from anywhere."""
    sequences = sequences_of([text.document for text, _ in found], task)
    parsed = [(text, Parse(list(spans), *np.ones((2, text.outline.edges[-1])))) for text, spans in found]
    figures = scored([s.tags for s in sequences], [result.tags for result in tags_in(parsed, sequences)])["model"]
    return figures | structure_figures([(marked_in(text, task), spans) for text, spans in found])


def as_found(first: int, last: int, label: str, link: Pointer | None, **attributes: str) -> Found:
    return Found(first, first, last, label, 1.0, attributes, link, np.zeros(0), 0.0)


def agreement(annotations: Sequence[Document], task: Task) -> list[Figures]:
    """For each judgment with several annotators: the mean over every one of them taken as the truth for another."""
    by_name = defaultdict(list)
    for document in annotations:
        by_name[document.id.rpartition("/")[2]].append(text_of(document))
    means = []
    for texts in (texts for texts in by_name.values() if len(texts) > 1):
        pairs = []
        for true, other in permutations(texts, 2):
            assert true.rows == other.rows
            spans = [
                as_found(s.first, s.last, s.label, Pointer(*s.links[0], 1.0) if s.links else None, **s.attributes)
                for s in marked_in(other, task)
            ]
            pairs.append(figures_of([(true, spans)], task))
        means.append({name: fmean(pair[name] for pair in pairs) for name in pairs[0]})
    return means


def sentence_baseline(train: Sequence[Document], test: Sequence[Document]) -> Figures:
    """Each sentence, less its closing mark, is labelled by its words. A premise supports the claim just before it."""

    def sentences(text: Text) -> Iterator[tuple[int, int, str]]:
        for edge, (words, starts) in zip(text.outline.edges.tolist(), text.outline.paragraphs, strict=False):
            for first, last in pairwise([*starts, len(words)]):
                last -= last - first > 1 and not words[last - 1].isalnum()
                yield edge + first, edge + last, " ".join(words[first:last])

    examples = []
    for text in map(text_of, train):
        label_at = {word: span.label for span in marked_in(text, Task()) for word in range(span.first, span.last)}
        examples += [(said, label_at[(a + b) // 2]) for a, b, said in sentences(text) if (a + b) // 2 in label_at]
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LogisticRegression(C=10, max_iter=500)
    )
    model.fit(*zip(*examples, strict=True))
    found = []
    for text in map(text_of, test):
        theirs, spans = list(sentences(text)), list[Found]()
        for (first, last, _), label in zip(theirs, model.predict([said for *_, said in theirs]), strict=True):
            is_linked = label == "premise" and spans and spans[-1].label == "claim"
            spans.append(
                as_found(first, last, str(label), Pointer(len(spans) - 1, "support", 1.0) if is_linked else None)
            )
        found.append((text, spans))
    return figures_of(found, Task())


def faithfulness(tagger: EncoderTagger, documents: Sequence[Document]) -> Figures:
    """Mask a fifth of the words of every third component. How far does its probability fall? Is it lost?"""
    outlines, rng = [text_of(document).outline for document in documents], random.Random(0)
    chosen = [parse.spans[1::3] for parse in tagger.parse(outlines)]
    figures = {"components": sum(map(len, chosen))}
    for name, order in (
        ("heaviest", lambda w: np.argsort(-w)),
        ("random", lambda w: rng.sample(range(len(w)), len(w))),
    ):
        masks = [
            {s.lead + i for s in spans for i in order(s.weights)[: max(1, len(s.weights) // 5)]} for spans in chosen
        ]
        after = [
            (span.score, next((o.score for o in parse.spans if _is_same(span, o)), 0.0))
            for spans, parse in zip(chosen, tagger.parse(list(map(_masked, outlines, masks))), strict=True)
            for span in spans
        ]
        figures |= {f"drop_{name}": fmean(a - b for a, b in after), f"lost_{name}": fmean(not b for _, b in after)}
    return figures


def _is_same(span: Found, other: Found) -> bool:
    return other.label == span.label and other.first <= (span.first + span.last) // 2 < other.last


def _masked(outline: Outline, hidden: set[int]) -> Outline:
    paragraphs = [
        paragraph._replace(words=["[MASK]" if edge + n in hidden else word for n, word in enumerate(paragraph.words)])
        for edge, paragraph in zip(outline.edges, outline.paragraphs, strict=False)
    ]
    return Outline(paragraphs, outline.places)
