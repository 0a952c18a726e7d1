"""Run a recipe's stages, and put together the matcher that they make. It is not calibrated yet."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from argora._errors import ArgoraError
from argora._models.encoders.encoder import Encoder
from argora._models.encoders.exported import FOLDER
from argora._models.encoders.vectors import Vectors
from argora._models.hub import MULTILINGUAL, TORCH_REPOSITORY
from argora._models.matcher import Matcher, load_matcher
from argora._progress import Progress, within
from argora._storage import writing
from argora._training.adapter import adapter_of
from argora._training.export import export
from argora._training.matcher.calibration import UNFITTED
from argora._training.matcher.chain import Material, run_stage
from argora._training.matcher.cross_encoder import separator_of, train_cross_encoder
from argora._training.matcher.features import train_features
from argora._training.matcher.joint import train_heads, train_jointly
from argora._training.matcher.recipe import Recipe
from argora._training.matcher.stages import CrossEncoder, EncoderStage, Features, Joint
from argora._training.matcher.steps import Bench
from argora._training.matcher.weights import as_arrays, averaged, stacked, weight_changes
from argora._training.transformer import Transformer, encoder_folder

_BASES = {TORCH_REPOSITORY: "default", MULTILINGUAL.repository: "multilingual"}
STAGES = "stages"
"""The subfolder that holds unfinished work."""


def starting_point(starts: Sequence[Matcher]) -> Matcher | None:
    if any(matcher.cross_encoder for matcher in starts):
        raise ArgoraError("Training cannot go on from a cross-encoder. Give its encoder folder as --encoder.")
    if len(starts) > 1 and (any(matcher.own for matcher in starts) or len({matcher.base for matcher in starts}) > 1):
        raise ArgoraError("Only adapters of one bundled encoder can be averaged.")
    return replace(starts[0], weights=averaged([matcher.weights for matcher in starts])) if starts else None


def keeps_calibration(recipe: Recipe, start: Matcher | None) -> bool:
    """Whether the model's scores will still mean about what they meant at the start."""
    return bool(start and isinstance(recipe.stages[0], Joint) and (only_calibrates(recipe) or not start.features))


def only_calibrates(recipe: Recipe) -> bool:
    return len(recipe.stages) == 1 and not recipe.stages[0].epochs


def stays_an_adapter(recipe: Recipe, start: Matcher | None) -> bool:
    is_bundled = _repository(recipe, start) in _BASES and not (start and start.own)
    return is_bundled and isinstance(recipe.stages[0], Joint)


def first_encoder(recipe: Recipe, start: Matcher | None) -> Path:
    return start.own.folder if start and start.own else encoder_folder(_repository(recipe, start))


def _repository(recipe: Recipe, start: Matcher | None) -> str:
    is_multilingual = start and start.base == "multilingual"
    return recipe.encoder or (MULTILINGUAL.repository if is_multilingual else TORCH_REPOSITORY)


def build(
    recipe: Recipe, material: Material, start: Matcher | None, out: Path, progress: Progress
) -> tuple[Matcher, list[list[float]]]:
    """The matcher, and each stage's losses."""
    last, name = recipe.stages[-1], out.resolve().name
    if start and only_calibrates(recipe):
        if start.own:
            with writing(out / FOLDER):
                shutil.copytree(start.own.folder, out / FOLDER, dirs_exist_ok=True)
        return replace(start, name=name), [[]]
    labels = [f"{number}-{stage.method}" for number, stage in enumerate(recipe.stages, start=1)]
    benches = [Bench(recipe.seed, out / STAGES / label, within(progress, f"Stage {label}")) for label in labels]
    source = first_encoder(recipe, start)
    changes, losses = weight_changes(start.weights if start else {}), []

    def load() -> Transformer:
        encoder = Transformer.load(source, recipe.max_tokens)
        encoder.change(changes)
        return encoder

    for stage, bench in zip(recipe.stages, benches, strict=True):
        if isinstance(stage, EncoderStage) and bench.folder:
            if changes:
                load().save(out / STAGES / "start")
                source, changes = out / STAGES / "start", {}
            losses.append(run_stage(stage, source, material, recipe.max_tokens, bench))
            source = bench.folder

    encoder, bench = load(), benches[-1]
    if isinstance(last, Joint) and last.epochs:
        kept = start if start and not start.features else None
        heads, own_losses = train_jointly(encoder, material.topics, last, kept.weights if kept else None, bench)
        matcher = Matcher(heads, kept.calibration if kept else UNFITTED, name)
        if stays_an_adapter(recipe, start):
            weights = {**heads, **as_arrays(adapter_of(encoder.model))}
            merged = stacked(start.weights, weights) if start else weights
            return replace(matcher, weights=merged, base=_BASES[_repository(recipe, start)]), [own_losses]
        return replace(matcher, own=export(encoder, out / FOLDER)), [*losses, own_losses]
    if isinstance(last, CrossEncoder):
        counted, head, own_losses = train_cross_encoder(encoder, material.topics, last, bench)
        finder, own = load_matcher(None), export(encoder, out / FOLDER)
        matcher = Matcher({**finder.weights, **head}, finder.calibration, name, own, counted, separator_of(encoder))
        return matcher, [*losses, own_losses]

    matcher = Matcher({}, UNFITTED, name, own := export(encoder, out / FOLDER))
    del encoder
    if isinstance(last, Features):
        features, dense, own_losses = train_features(Encoder(own), material.topics, last, bench)
        matcher, losses = replace(matcher, weights=dense, features=features), [*losses, own_losses]
    heads = train_heads(Vectors(matcher.encoder), material.topics, Bench(recipe.seed, None, within(progress, "Heads")))
    return replace(matcher, weights={**matcher.weights, **heads}), losses
