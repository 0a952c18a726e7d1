"""Train a matcher, calibrate it on data set aside, and save it with its model card."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from argora._evaluation.matcher import Figures, balanced_strictness, evaluate_matching
from argora._inputs.corpora.labelled import LabelledTopic
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import Matcher
from argora._progress import Progress
from argora._storage import read_versioned, short_digest, write_text
from argora._training.matcher.build import STAGES, build, starting_point
from argora._training.matcher.calibration import calibrate
from argora._training.matcher.card import model_card
from argora._training.matcher.chain import Material
from argora._training.matcher.cross_encoder import calibrate_cross_encoder
from argora._training.matcher.planning import Data, check, divide
from argora._training.matcher.recipe import Recipe
from argora._training.workplace import claimed, dropping_failed_plan, settle
from argora._version import __version__

_COMMAND = "argora train matcher"
_CARD, _RECORD = "MODEL_CARD.md", "training.json"


def fit_matcher(data: Data, starts: Sequence[Matcher], recipe: Recipe, out: Path, progress: Progress) -> dict[str, Any]:
    """Several `starts` are averaged. The same call resumes in `out`, or finds its work done."""
    start = starting_point(starts)
    material, held, held_kind = divide(data, recipe, start)
    check(recipe, material, start)
    named = [f"{matcher.name} ({matcher.digest})" for matcher in starts]
    digest = _digest(material, held)
    settle(out, {**recipe.model_dump(), "start": named, "data": digest}, _COMMAND)
    with claimed(out, "training", wait=True):
        if not (out / _CARD).is_file():
            with dropping_failed_plan(out):
                matcher, losses = build(recipe, material, start, out, progress)
            matcher, figures = _calibrated(matcher, held, recipe, progress)
            record = {
                "format": 1,
                "version": __version__,
                "digest": matcher.digest,
                "data": {
                    name: {"topics": len(topics), "answers": sum(len(topic.answers) for topic in topics)}
                    for name, topics in data.sources.items()
                },
                "other_data": {"texts": len(data.texts), "sts": len(material.sts), "argq": len(material.argq)},
                "starts": named,
                "recipe": recipe.model_dump(exclude_none=True),
                "losses": losses,
                "strictness": matcher.calibration.strictness,
                "held_out": held_kind,
                "held_out_topics": [topic.topic for topic in held],
                "held_out_figures": figures,
            }
            matcher.save(out)
            write_text(out / "recipe.toml", recipe.to_toml())
            write_text(out / _RECORD, json.dumps(record, indent=1) + "\n")
            write_text(out / _CARD, model_card(matcher.name, record))
        shutil.rmtree(out / STAGES, ignore_errors=True)
    return read_versioned(out / _RECORD, newest=1, written_by=_COMMAND)


def _digest(material: Material, held: Sequence[LabelledTopic]) -> str:
    """Optional labels count only if any is given, so that a stored plan without them still agrees."""
    topics = [*material.topics, *held]
    optional: list[tuple[object, ...]] = [(p.kind, p.parent) for topic in topics for p in topic.points]
    optional += [(a.denies, a.reports, a.rejects) for topic in topics for a in topic.answers]
    return short_digest((repr((material, held)) + repr(optional) * any(map(any, optional))).encode())


def _calibrated(
    matcher: Matcher, held: Sequence[LabelledTopic], recipe: Recipe, progress: Progress
) -> tuple[Matcher, Figures]:
    vectors, strictness = Vectors(matcher.encoder), recipe.strictness
    measured = [topic for topic in held if not topic.sides_only]
    if held:
        progress("Calibrating", 0, len(held))
        if matcher.cross_encoder:
            matcher = calibrate_cross_encoder(matcher, held)
        else:
            matcher = replace(matcher, calibration=calibrate(matcher, held, vectors, recipe.seed, strictness))
        strictness = strictness or balanced_strictness(matcher, measured, vectors, progress)
    strictness = strictness or matcher.calibration.strictness
    matcher = replace(matcher, calibration=replace(matcher.calibration, strictness=strictness))
    return matcher, evaluate_matching(matcher, measured, vectors, strictness, progress) if held else {}
