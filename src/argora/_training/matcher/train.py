"""Train a matcher, calibrate it on data set aside, and save it with its model card."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from argora import __version__
from argora._errors import ArgoraError
from argora._evaluation.matcher import Figures, balanced_strictness, evaluate_matching
from argora._keypoints.corpus import Vectors
from argora._models.features import pos_tagger
from argora._models.hub import TORCH_REPOSITORY
from argora._models.matcher import Matcher
from argora._progress import Progress
from argora._reading.cells import name_key
from argora._reading.labelled import LabelledTopic
from argora._reading.similarities import Similarity
from argora._storage import read_versioned, short_digest, write_text
from argora._training.matcher import stages
from argora._training.matcher.build import STAGES, build, keeps_calibration, starting_point, stays_an_adapter
from argora._training.matcher.calibration import calibrate
from argora._training.matcher.card import model_card
from argora._training.matcher.chain import Material
from argora._training.matcher.cross_encoder import calibrate_cross_encoder
from argora._training.matcher.holdout import hold_out, hold_out_answers
from argora._training.matcher.joint import texts_of
from argora._training.matcher.recipe import Recipe
from argora._training.matcher.siamese import labelled_pairs
from argora._training.transformer import encoder_folder
from argora._training.workplace import claimed, settle

_COMMAND = "argora train matcher"
_CARD, _RECORD = "MODEL_CARD.md", "training.json"


@dataclass(frozen=True)
class Data:
    """`sources` are labelled topics by file name. Without `texts`, unsupervised stages read the training topics'."""

    sources: Mapping[str, Sequence[LabelledTopic]]
    calibration: Sequence[LabelledTopic] | None = None
    texts: Sequence[str] = ()
    sts: Sequence[Similarity] = ()
    argq: Sequence[Similarity] = ()


def train_matcher(
    data: Data, starts: Sequence[Matcher], recipe: Recipe, out: Path, progress: Progress
) -> dict[str, Any]:
    """Several `starts` are averaged. The same call resumes in `out`, or finds its work done."""
    start = starting_point(starts)
    material, held, held_kind = _divide(data, recipe, must_calibrate=not keeps_calibration(recipe, start))
    _check(recipe, material, start)
    named = [f"{matcher.name} ({matcher.digest})" for matcher in starts]
    digest = short_digest(repr((material, held)).encode(errors="replace"))
    settle(out, {**recipe.model_dump(), "start": named, "data": digest}, _COMMAND)
    with claimed(out, "training", wait=True):
        if not (out / _CARD).is_file():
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


def _divide(data: Data, recipe: Recipe, *, must_calibrate: bool) -> tuple[Material, list[LabelledTopic], str]:
    """What is trained on, what is calibrated on, and whether that is other "topics" or only other "answers"."""
    splits = [hold_out(topics, recipe.held_out) for topics in data.sources.values()]
    training = [topic for kept, _ in splits for topic in kept]
    aside = [topic for _, topics in splits for topic in topics] if data.calibration is None else data.calibration
    held, kind = [topic for topic in aside if topic.points], "topics"
    unseen = {name_key(topic.topic) for topic in held}
    if must_calibrate and recipe.held_out and not held:
        (training, aside), kind = hold_out_answers(training), "answers"
        held = [topic for topic in aside if topic.points]
    texts = data.texts or texts_of([replace(topic, topic="") for topic in training])
    argq = [pair for pair in data.argq if name_key(pair.right) not in unseen]
    return Material(training, [text for text in dict.fromkeys(texts) if text.strip()], data.sts, argq), held, kind


def _check(recipe: Recipe, material: Material, start: Matcher | None) -> None:
    """Whatever can be known before hours are spent."""
    if not any(answer.labels or answer.stance for topic in material.topics for answer in topic.answers):
        raise ArgoraError("The data holds no labelled pairs.")
    is_default = recipe.encoder in (None, TORCH_REPOSITORY) and not (start and (start.own or start.base != "default"))
    labels = {pair.label for topic in material.topics for pair in labelled_pairs(topic)}
    for stage in recipe.stages:
        if isinstance(stage, stages.Contrastive | stages.CrossEncoder) and labels != {True, False}:
            raise ArgoraError(f"The method {stage.method} needs both pairs labelled 1 and pairs labelled 0.")
        if isinstance(stage, stages.Sts | stages.Argq) and not getattr(material, stage.method):
            raise ArgoraError(f"The stage {stage.method} has no pairs to learn from. Give them with --{stage.method}.")
        if start and start.base == "fast" and (stage.epochs or not stays_an_adapter(recipe, start)):
            raise ArgoraError("The fast model can be calibrated, with --epochs 0, but not trained.")
        if isinstance(stage, stages.Joint) and stage.restore and not is_default:
            raise ArgoraError("`restore` moves answers back to the default encoder, so it works only on that.")
        if isinstance(stage, stages.Joint) and len(recipe.stages) == 1 and not (stage.epochs or start):
            raise ArgoraError("With no epochs and a plain encoder to start from, there is no model to make.")
        if "pos" in (getattr(stage, "kind", None), getattr(stage, "features", None)):
            pos_tagger()
    if recipe.encoder:
        encoder_folder(recipe.encoder)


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
            matcher = replace(matcher, calibration=calibrate(matcher, held, vectors, recipe.seed))
        strictness = strictness or balanced_strictness(matcher, measured, vectors, progress)
    strictness = strictness or matcher.calibration.strictness
    matcher = replace(matcher, calibration=replace(matcher.calibration, strictness=strictness))
    return matcher, evaluate_matching(matcher, measured, vectors, strictness, progress) if held else {}
