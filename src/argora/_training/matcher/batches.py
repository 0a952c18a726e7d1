"""Cut labelled topics into batches in which each text is encoded once and meets every other."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from argora._inputs.corpora.labelled import LabelledAnswer, LabelledTopic
from argora._training.matcher.stages import Schedule

UNDECIDED = 0.3
"""The target of a pair without a label. Such pairs are often partial matches."""


@dataclass(frozen=True)
class Chunk:
    """Some answers of one topic, then its key points, then the topic if it has any text. NaN means no target.

    match   (answers, points): the answer makes the point
    peers   (answers, answers): the two make the same point
    agree   (texts, texts): the two are on the same side
    traits  (texts, 3): quality, reads like a key point, states an opinion
    roles   (texts, 3): names a theme, reports a view, rejects the view before it
    """

    texts: list[str]
    has_topic: bool
    match: np.ndarray
    peers: np.ndarray
    agree: np.ndarray
    traits: np.ndarray
    roles: np.ndarray


def chunk_batches(topics: Sequence[LabelledTopic], schedule: Schedule, rng: random.Random) -> list[list[Chunk]]:
    return [batch for _ in range(schedule.epochs) for batch in _epoch(topics, schedule, rng)]


def _epoch(topics: Sequence[LabelledTopic], schedule: Schedule, rng: random.Random) -> list[list[Chunk]]:
    """One pass over the answers, as shuffled batches. Small topics share a batch."""
    chunks = []
    for topic in topics:
        answers = rng.sample(topic.answers, len(topic.answers))
        n_chunks = -(-len(answers) // schedule.batch_size)
        chunks += [_chunk(topic, answers[start::n_chunks]) for start in range(n_chunks)]
    rng.shuffle(chunks)
    batches: list[list[Chunk]] = []
    for chunk in chunks:
        if not batches or sum(len(other.texts) for other in batches[-1]) >= schedule.batch_size:
            batches.append([])
        batches[-1].append(chunk)
    return batches


def _chunk(topic: LabelledTopic, answers: list[LabelledAnswer]) -> Chunk:
    points = topic.points
    n_answers, n_topic = len(answers), int(bool(topic.topic))
    labels = np.array([[a.labels.get(p.id, np.nan) for p in points] for a in answers], dtype=np.float32)
    stances = np.array([a.stance or 0 for a in answers] + [p.stance or 0 for p in points] + [1] * n_topic)
    sides = np.outer(stances, stances)
    labels[sides[:n_answers, n_answers : n_answers + len(points)] < 0] = 0
    is_theme = np.array([point.kind == "theme" for point in points], dtype=bool)

    # A key point makes itself, so one table says which points any text makes.
    meets = np.vstack([labels == 1, np.eye(len(points)), np.zeros((n_topic, len(points)))]).astype(np.float32)
    makes, denies = meets * ~is_theme, np.zeros_like(meets)
    denies[:n_answers] = [[point.id in answer.denies for point in points] for answer in answers]
    opposes = np.array([[b.id in a.opposes or a.id in b.opposes for b in points] for a in points], dtype=np.float32)
    together = makes @ makes.T > 0
    opposed = (makes @ opposes.reshape(len(points), len(points)) + denies) @ makes.T > 0
    agree = np.select([together, opposed | opposed.T | (sides < 0), sides > 0], [1, 0, 1], np.nan)
    np.fill_diagonal(agree, np.nan)

    differs = (labels == 0).astype(np.float32) @ meets[:n_answers].T > 0
    doubts = (np.isnan(labels) | (is_theme & (labels == 1))).astype(np.float32) @ meets[:n_answers].T > 0
    peers = np.select([together[:n_answers, :n_answers], (differs | differs.T) & ~(doubts | doubts.T)], [1, 0], np.nan)
    np.fill_diagonal(peers, np.nan)

    roles = [[np.nan, answer.reports, answer.rejects] for answer in answers]
    roles += [[point.kind == "theme" if point.kind else np.nan, 0, 0] for point in points] + [[np.nan] * 3] * n_topic
    traits = [[np.nan if a.quality is None else a.quality, 0 if points else np.nan, a.opinion] for a in answers]
    traits += [[np.nan, 1, 1]] * len(points) + [[np.nan] * 3] * n_topic
    match = np.nan_to_num(labels, nan=UNDECIDED)
    if topic.sides_only:
        match[:], peers[:] = np.nan, np.nan
        traits = [[np.nan] * 3] * len(traits)
    return Chunk(
        texts=[item.text for item in answers] + [point.text for point in points] + [topic.topic] * n_topic,
        has_topic=bool(n_topic),
        match=match,
        peers=peers.astype(np.float32),
        agree=agree.astype(np.float32),
        traits=np.array(traits, dtype=np.float32),
        roles=np.array(roles, dtype=np.float32),
    )
