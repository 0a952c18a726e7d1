"""Train a matcher, calibrate it on topics set aside, and save it with its model card."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from argora import __version__
from argora._errors import ArgoraError
from argora._evaluation.matcher import Figures, evaluate_matching
from argora._keypoints.corpus import Vectors
from argora._models.matcher import Matcher
from argora._progress import Progress
from argora._reading.labelled import LabelledTopic
from argora._storage import write_text
from argora._training.matcher.calibration import UNFITTED, calibrate
from argora._training.matcher.card import model_card
from argora._training.matcher.fit import fit
from argora._training.matcher.holdout import hold_out
from argora._training.matcher.recipe import Recipe
from argora._training.matcher.weights import averaged


def train_matcher(
    sources: Mapping[str, Sequence[LabelledTopic]],
    calibration: Sequence[LabelledTopic] | None,
    starts: Sequence[Matcher],
    recipe: Recipe,
    out: Path,
    progress: Progress,
) -> dict[str, Any]:
    """`sources` are topics by file name. Several `starts` are averaged; none means the plain encoder."""
    if not any(answer.labels or answer.stance for topics in sources.values() for t in topics for answer in t.answers):
        raise ArgoraError("The data holds no labelled pairs.")
    if not starts and not recipe.epochs:
        raise ArgoraError("With no epochs and the base encoder to start from, there is no model to make.")
    splits = [hold_out(topics, recipe.held_out) for topics in sources.values()]
    training = [topic for kept, _ in splits for topic in kept]
    aside = [topic for _, topics in splits for topic in topics] if calibration is None else calibration
    held = [topic for topic in aside if topic.points]

    start = averaged([matcher.weights for matcher in starts]) if starts else None
    weights, losses = (start, []) if start and not recipe.epochs else fit(training, recipe, start, progress)
    matcher = Matcher(weights, starts[0].calibration if starts else UNFITTED, out.resolve().name)
    figures: Figures = {}
    if held:
        progress("Calibrating", 0, len(held))
        matcher = replace(
            matcher, calibration=calibrate(matcher, held, undecided=recipe.undecided_target, seed=recipe.seed)
        )
        measured = [topic for topic in held if not topic.sides_only]
        figures = evaluate_matching(
            matcher, measured, Vectors(matcher.encoder), matcher.calibration.strictness, progress
        )
    record = {
        "format": 1,
        "version": __version__,
        "digest": matcher.digest,
        "data": {name: {"topics": len(ts), "answers": sum(len(t.answers) for t in ts)} for name, ts in sources.items()},
        "starts": [f"{matcher.name} ({matcher.digest})" for matcher in starts],
        "recipe": asdict(recipe),
        "losses": [round(loss, 4) for loss in losses],
        "held_out_topics": [topic.topic for topic in held],
        "held_out_figures": figures,
    }
    matcher.save(out)
    write_text(out / "training.json", json.dumps(record, indent=1) + "\n")
    write_text(out / "MODEL_CARD.md", model_card(matcher.name, record))
    return record
