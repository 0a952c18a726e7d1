"""Set whole topics aside, so that calibration and scores come from topics that the network has never seen."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from argora._inputs.corpora.labelled import LabelledTopic

FEWEST_TOPICS = 4
_ANSWERS_HELD = 0.2
T = TypeVar("T")


def _name(topic: LabelledTopic) -> str:
    return topic.topic or min((answer.text for answer in topic.answers), default="")


def hold_out(topics: Sequence[T], share: float, name: Callable[[Any], str] = _name) -> tuple[list[T], list[T]]:
    """The topics to train on, and the rest, drawn by name. With fewer than FEWEST_TOPICS, none can be spared."""
    drawn = sorted(topics, key=lambda topic: hashlib.sha256(name(topic).encode()).hexdigest())
    n_held = max(1, round(share * len(drawn))) if share and len(drawn) >= FEWEST_TOPICS else 0
    return drawn[n_held:], drawn[:n_held]


def hold_out_answers(topics: Sequence[LabelledTopic]) -> tuple[list[LabelledTopic], list[LabelledTopic]]:
    """For data with too few topics: the same topics, with their answers divided."""
    kept, held = [], []
    for topic in topics:
        most, rest = hold_out(topic.answers, _ANSWERS_HELD, lambda answer: answer.text)
        kept.append(replace(topic, answers=most))
        held += [replace(topic, answers=rest)] if rest else []
    return kept, held
