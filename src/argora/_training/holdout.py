"""Set whole topics aside, so that calibration and scores come from topics that the network has never seen."""

import hashlib
from collections.abc import Sequence

from argora._reading.labelled import LabelledTopic

FEWEST_TOPICS = 4


def hold_out(topics: Sequence[LabelledTopic], share: float) -> tuple[list[LabelledTopic], list[LabelledTopic]]:
    """The topics to train on, and the rest. With fewer than FEWEST_TOPICS, none can be spared."""

    def draw(topic: LabelledTopic) -> str:
        return hashlib.sha256((topic.topic or min((a.text for a in topic.answers), default="")).encode()).hexdigest()

    drawn = sorted(topics, key=draw)
    n_held = max(1, round(share * len(drawn))) if share and len(drawn) >= FEWEST_TOPICS else 0
    return drawn[n_held:], drawn[:n_held]
