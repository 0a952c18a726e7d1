"""The labels worth trying: a sample's phrases as themes, and its passages as points."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from heapq import nsmallest
from itertools import compress
from typing import NamedTuple

import numpy as np

from argora._keypoints.discovery.lexicon import Lexicon
from argora._keypoints.discovery.sample import Sample
from argora._keypoints.discovery.statements import wordings
from argora._keypoints.matching.kinds import with_kinds
from argora._keypoints.matching.passages import unsplit
from argora._keypoints.matching.reading import read
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._keypoints.rating import Rating
from argora._models.encoders.encoder import unit_length
from argora._models.rater import DiscoverySettings
from argora._records.key_points import KeyPoint, Kind
from argora._text.hashing import distinct
from argora._text.masks import MASK, masked


class Candidate(NamedTuple):
    """`merit` is how well it reads. `author` numbers the person whose words it is, or is -1 if several use them."""

    point: KeyPoint
    merit: float
    author: int


def candidates(sample: Sample, rating: Rating, kind: Kind) -> list[Candidate]:
    """The best first."""
    settings, lexicon, (topic, stance) = rating.settings, sample.lexicon, sample.answers.scope
    sources = _phrases(sample, rating) if kind == "theme" else _statements(sample, rating)
    common = _common_answers(sample, rating, kind)
    sources = {text: source for text, source in sources.items() if not lexicon.has_private_word(text)}
    sources |= dict.fromkeys(common, (-1, False))
    if not (texts := sorted(sources)):
        return []
    grades = np.maximum(rating.grades(texts, kind), [settings.least_grade * (text in common) for text in texts])
    substance = rating.substance(texts, topic)
    is_usable = (grades >= settings.least_grade) & ~_restates(sample, texts, kind, substance, settings)
    if kind == "point":
        is_statement = sample.answers.matcher.roles(sample.answers.vectors.of(texts)).theme < 1 / 2
        is_usable &= (is_statement | [text in common for text in texts]) & [text[-1] not in "?？" for text in texts]
    found = []
    for text, grade in compress(zip(texts, (grades**2 * substance).tolist(), strict=True), is_usable):
        author, is_cut = sources[text]
        usage = lexicon.phrases[text.lower()] ** (1 / 3) if kind == "theme" else lexicon.familiarity(text)
        merit = grade * usage * (settings.cut_merit if is_cut else 1)
        point = KeyPoint(id=f"{kind} {stance} {text}", text=text, kind=kind, topic=topic, stance=stance)
        found.append(Candidate(replace(point, discovered=True), merit, author))
    best = nsmallest(settings.most_tried, found, key=lambda candidate: -candidate.merit)
    return [candidate for candidate in best if MASK not in masked(candidate.point.text)]


def best_wording_of(answers: ScopeAnswers, rating: Rating, passages: Sequence[str]) -> str:
    """The wording of one of them that reads well and that most of the others assert."""
    grades = dict(
        zip(texts := distinct(t for p in passages for t in wordings(p)), rating.grades(texts, "point"), strict=True)
    )
    tried = nsmallest(rating.settings.most_tried, texts, key=lambda text: -grades[text])
    scorer = answers.lone_scorer([KeyPoint(id=text, text=text, kind="point") for text in tried])
    asserted = scorer.probabilities(read(unsplit(passages), answers.vectors)).mean(axis=0)
    best = tried[int((asserted * [grades[text] ** 2 for text in tried]).argmax())]
    return Lexicon(passages, np.arange(len(passages))).in_sentence_case(best)


def _restates(
    sample: Sample, texts: Sequence[str], kind: Kind, substance: np.ndarray, settings: DiscoverySettings
) -> np.ndarray:
    """Whether each only says yes or no to a proposition, or only names what everyone was asked about."""
    answers = sample.answers
    if answers.is_proposition:
        asked = (answers.scope.topic or "").casefold()
        return (substance < settings.least_novelty) | np.array([text.casefold() in asked for text in texts])
    if kind == "point" or answers.subject is None:
        return np.zeros(len(texts), dtype=bool)
    return answers.vectors.of(texts) @ unit_length(answers.subject) > settings.least_novelty


def _phrases(sample: Sample, rating: Rating) -> dict[str, tuple[int, bool]]:
    uses = sample.lexicon.phrases
    shared = [phrase for phrase, n in uses.items() if n > 1 and phrase[0].isalpha()]
    # Most runs of several words are no phrase at all, so they must be commoner to be worth rating.
    commonest = nsmallest(rating.settings.most_phrases, shared, key=lambda p: (-uses[p] / len(p.split()) ** 2, p))
    return {sample.lexicon.in_sentence_case(phrase): (-1, False) for phrase in commonest}


def _statements(sample: Sample, rating: Rating) -> dict[str, tuple[int, bool]]:
    """With the author of each, and whether it is only ever a piece of a sentence."""
    grades = dict(zip(texts := sorted(set(sample.texts)), rating.grades(texts, "point").tolist(), strict=True))
    promising = set(nsmallest(2 * rating.settings.most_tried, texts, key=lambda text: -grades[text]))
    worded = {text: list(map(sample.lexicon.in_sentence_case, wordings(text))) for text in promising}
    found: dict[str, tuple[int, bool]] = {}
    for text, person, is_cut in zip(sample.texts, sample.people.tolist(), sample.is_cut, strict=True):
        for number, wording in enumerate(worded.get(text, ())):
            author, was_cut = found.get(wording, (person, True))
            found[wording] = author, was_cut and (is_cut or number > 0)
    return found


def _common_answers(sample: Sample, rating: Rating, kind: Kind) -> Sequence[str]:
    """Whole answers of this kind that so many people give that they are a finding, however they read."""
    answers = [text for text, is_all in zip(sample.texts, sample.is_all, strict=True) if is_all]
    fewest = max(2, rating.settings.common_answer * len(set(sample.people.tolist())))
    uses = Counter(text.lower().strip(".! ") for text in answers)
    texts = {wordings(text)[0] for text in answers if uses[text.lower().strip(".! ")] >= fewest}
    return [text for text, own in _kinds(sample, sorted(map(sample.lexicon.in_sentence_case, texts))) if own == kind]


def _kinds(sample: Sample, texts: Sequence[str]) -> list[tuple[str, Kind | None]]:
    """As they would be taken if a user gave them."""
    points = [KeyPoint(id=text, text=text) for text in texts]
    return [(point.text, point.kind) for point in with_kinds(points, sample.answers.matcher, sample.answers.vectors)]
