"""What is settled before training starts: which data is set aside, and whether the work can succeed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from argora._errors import ArgoraError
from argora._inputs.corpora.labelled import LabelledTopic
from argora._inputs.corpora.similarities import Similarity
from argora._inputs.tables.cells import name_key
from argora._models.encoders.features import pos_tagger
from argora._models.hub import TORCH_REPOSITORY
from argora._models.matcher import Matcher
from argora._training.export import export
from argora._training.matcher import stages
from argora._training.matcher.build import first_encoder, keeps_calibration, only_calibrates, stays_an_adapter
from argora._training.matcher.chain import Material
from argora._training.matcher.cross_encoder import separator_of
from argora._training.matcher.holdout import hold_out, hold_out_answers
from argora._training.matcher.joint import texts_of
from argora._training.matcher.recipe import Recipe
from argora._training.matcher.siamese import labelled_pairs
from argora._training.transformer import Transformer

_KNOWN_TO_EXPORT = {"bert", "distilbert", "roberta", "xlm-roberta"}


@dataclass(frozen=True)
class Data:
    """`sources` are labelled topics by file name. Without `texts`, unsupervised stages read the training topics'."""

    sources: Mapping[str, Sequence[LabelledTopic]]
    calibration: Sequence[LabelledTopic] | None = None
    texts: Sequence[str] = ()
    sts: Sequence[Similarity] = ()
    argq: Sequence[Similarity] = ()


def divide(data: Data, recipe: Recipe, start: Matcher | None) -> tuple[Material, list[LabelledTopic], str]:
    """What is trained on, what is calibrated on, and whether that is other "topics" or only other "answers"."""
    splits = [hold_out(topics, recipe.held_out) for topics in data.sources.values()]
    aside = [topic for _, topics in splits for topic in topics]
    unseen = {name_key(topic.topic) for topic in aside} - {""}
    training = [topic for kept, _ in splits for topic in kept if name_key(topic.topic) not in unseen]
    held, kind = (
        [topic for topic in (aside if data.calibration is None else data.calibration) if topic.points],
        "topics",
    )
    if not keeps_calibration(recipe, start):
        if not held and recipe.held_out:
            (training, aside), kind = hold_out_answers(training), "answers"
            held = [topic for topic in aside if topic.points]
        if _labels(held) != {True, False} and _labels(training) == {True, False}:
            raise ArgoraError(
                "A new model's scores must be calibrated on matches and non-matches that it has not seen, and too "
                "few were set aside. Give more data, a larger --held-out, or --calibrate-on."
            )
    held = held if _labels(held) == {True, False} else []
    tested = {(name_key(topic.topic), answer.text) for topic in held for answer in topic.answers}
    if not only_calibrates(recipe):
        fresh = ([a for a in topic.answers if (name_key(topic.topic), a.text) not in tested] for topic in training)
        training = [replace(topic, answers=answers) for topic, answers in zip(training, fresh, strict=True) if answers]
        if held and not training:
            raise ArgoraError("All the training data is also in the data to calibrate on. They must differ.")
    texts = data.texts or texts_of([replace(topic, topic="") for topic in training])
    names, methods = {name for name, _ in tested}, {stage.method for stage in recipe.stages}
    argq = [pair for pair in data.argq if "argq" in methods and name_key(pair.right) not in names]
    said = [text for text in dict.fromkeys(texts) if text.strip()]
    return Material(training, said, data.sts if "sts" in methods else (), argq), held, kind


def check(recipe: Recipe, material: Material, start: Matcher | None) -> None:
    """Whatever can be known before hours are spent."""
    if not any(answer.labels or answer.stance for topic in material.topics for answer in topic.answers):
        raise ArgoraError("The data holds no labelled pairs.")
    if only_calibrates(recipe) and start:
        return
    if start and start.base == "fast":
        raise ArgoraError("The fast model can be calibrated, with --epochs 0, but not trained.")
    if start and start.features and not isinstance(recipe.stages[-1], stages.Features):
        raise ArgoraError(f"Training on from {start.name} would lose its features. Add --recipe snn and --features.")
    is_default = recipe.encoder in (None, TORCH_REPOSITORY) and not (start and (start.own or start.base != "default"))
    for stage in recipe.stages:
        if isinstance(stage, stages.Contrastive | stages.CrossEncoder) and _labels(material.topics) != {True, False}:
            raise ArgoraError(f"The method {stage.method} needs both pairs labelled 1 and pairs labelled 0.")
        if isinstance(stage, stages.Sts | stages.Argq) and not getattr(material, stage.method):
            raise ArgoraError(f"The stage {stage.method} has no pairs to learn from. Give them with --{stage.method}.")
        if isinstance(stage, stages.Joint) and stage.restore and not is_default:
            raise ArgoraError("`restore` moves answers back to the default encoder, so it works only on that.")
        if "pos" in (getattr(stage, "kind", None), getattr(stage, "features", None)):
            pos_tagger()
    folder = first_encoder(recipe, start)
    if not stays_an_adapter(recipe, start):
        _check_encoder(Transformer.load(folder), recipe)


def _check_encoder(encoder: Transformer, recipe: Recipe) -> None:
    if isinstance(recipe.stages[-1], stages.CrossEncoder):
        separator_of(encoder)
    if encoder.model.config.model_type not in _KNOWN_TO_EXPORT:
        with TemporaryDirectory(prefix="argora-") as trial:
            export(encoder, Path(trial))


def _labels(topics: Sequence[LabelledTopic]) -> set[bool]:
    return {pair.label for topic in topics for pair in labelled_pairs(topic)}
