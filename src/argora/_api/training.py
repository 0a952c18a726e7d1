"""Train a matcher or a tagger. PyTorch is imported only once the arguments have been checked."""

import inspect
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from argora._api.evaluating import DataPaths
from argora._api.summary import Folder
from argora._errors import ArgoraError, check_extra
from argora._evaluation.locating import PUBLIC, located
from argora._inputs.corpora.labelled import read_labelled
from argora._inputs.corpora.reader import read_corpus
from argora._inputs.corpora.similarities import read_argq, read_sts
from argora._inputs.paths import read_inputs
from argora._inputs.tables.answers import Columns
from argora._mining.sequences import task_for
from argora._models.hub import TORCH_REPOSITORY
from argora._models.matcher import load_matcher
from argora._models.taggers.loading import load_tagger
from argora._progress import Progress, checked_progress
from argora._text.non_answers import is_non_answer
from argora._text.passages import passages

if TYPE_CHECKING:
    from argora._training.matcher.recipe import Recipe

_BENCHMARK = f"{PUBLIC}argkp2021"
_TAGGER_SETTINGS = (
    *("attention", "activation", "output", "characters", "character_width", "lstm_units", "context_length"),
    *("rank", "dropout", "batch_size", "learning_rate", "epochs", "patience"),
)

_OWN_OPTIONS = {
    "bilstm": (
        "attention",
        "activation",
        "output",
        "characters",
        "character_width",
        "context_length",
        "patience",
        "search",
        "vectors",
        "sequences",
    ),
    "encoder": ("rank", "start"),
}


def train_matcher(
    data: DataPaths | None,
    out: Folder,
    *,
    texts: DataPaths | None = None,
    text: Sequence[str] | None = None,
    split: str = "train",
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Train a matcher on labelled pairs, into the folder `out`. The same call resumes there.

        argora.train_matcher("my-pairs.csv", "my-model", epochs=5)

    The arguments and `options` are those of `argora train matcher`, with underscores for hyphens. The result is what
    its --json prints.
    """
    if unknown := options.keys() - inspect.signature(matcher_recipe).parameters.keys():
        raise ArgoraError(f"train_matcher has no option {min(unknown)!r}.")
    progress, start = checked_progress(progress), _starts(options.get("start"))
    if not data and options.get("recipe", "argora") == "argora" and not (start or options.get("encoder")):
        raise ArgoraError("Give labelled data to train on, or a paper's --recipe to train on ArgKP-2021.")
    if not data and options.get("held_out") is None:
        options["calibrate_on"] = options.get("calibrate_on") or _BENCHMARK
    plan = matcher_recipe(**options)

    from argora._training.matcher.stages import Unsupervised

    if (texts or text) and not (texts and any(isinstance(stage, Unsupervised) for stage in plan.stages)):
        raise ArgoraError("--texts is read only by an unsupervised stage, and --text only with --texts. Add --adapt.")
    starts = [load_matcher(one) for one in start if one != "base"] or ([] if plan.encoder else [load_matcher(None)])
    paths = located(data or _BENCHMARK, progress)
    sources = {
        str(path) if len({p.name for p in paths}) < len(paths) else path.name: read_labelled([path], split=split)
        for path in paths
    }
    held, sts, argq = (located(options.get(name) or (), progress) for name in ("calibrate_on", "sts", "argq"))
    others = (
        read_labelled(held, split="dev") if held else None,
        _sentences(located(texts, progress), text or ()) if texts else (),
        read_sts(*sts) if sts else (),
        read_argq(*argq) if argq else (),
    )

    from argora._training.matcher.planning import Data
    from argora._training.matcher.train import fit_matcher

    plan = plan.model_copy(update={"encoder": None}) if starts else plan
    return fit_matcher(Data(sources, *others), starts, plan, Path(out), progress)


def matcher_recipe(
    *,
    recipe: Folder = "argora",
    encoder: str | None = None,
    start: DataPaths | None = None,
    adapt: str | None = None,
    sts: Folder | None = None,
    argq: Folder | None = None,
    features: str | None = None,
    rank: int | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    anchor: float | None = None,
    restore: float | None = None,
    held_out: float | None = None,
    calibrate_on: Folder | None = None,
    seed: int | None = None,
) -> "Recipe":
    check_extra("train", "torch", "transformers", "peft", "pydantic", "sentence_transformers")
    from argora._training.matcher.options import with_options
    from argora._training.matcher.recipe import read_recipe

    starts, plan = _starts(start), read_recipe(str(recipe))
    if starts and (encoder or ("base" in starts and len(starts) > 1)):
        raise ArgoraError("A matcher to go on from cannot be combined with `--start base` or --encoder.")
    encoder = plan.encoder or TORCH_REPOSITORY if starts == ["base"] else encoder
    return with_options(
        plan,
        {"encoder": encoder, "held_out": 0.0 if calibrate_on and held_out is None else held_out, "seed": seed},
        {"epochs": epochs, "learning_rate": learning_rate, "rank": rank, "anchor": anchor, "restore": restore},
        adapt=adapt,
        auxiliary=[name for name, path in (("sts", sts), ("argq", argq)) if path],
        features=features,
    )


def train_tagger(
    corpus: DataPaths,
    out: Folder,
    *,
    network: Literal["bilstm", "encoder"] = "bilstm",
    task: Literal["claim", "claim-premise", "own"] | None = None,
    labels: Mapping[str, str] | None = None,
    sequences: Literal["lines", "sentences"] = "lines",
    search: int | None = None,
    leave_one_out: bool = False,
    fold: int | None = None,
    start: Folder | None = None,
    vectors: Folder | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Train a tagger to mark claims and premises, or your own labels, into the folder `out`.

        argora.train_tagger("corpus", "my-tagger", network="encoder", epochs=6)

    The arguments and `settings` are those of `argora train tagger`, with underscores for hyphens. `labels` renames
    labels, as {old: new}. The result is what its --json prints.
    """
    if unknown := settings.keys() - set(_TAGGER_SETTINGS):
        raise ArgoraError(f"train_tagger has no setting {min(unknown)!r}. There are: {', '.join(_TAGGER_SETTINGS)}.")
    settings = {name.removeprefix("lstm_"): value for name, value in settings.items() if value is not None}
    check_extra("train", "torch", "optuna", "peft")
    _check_network(
        network, {**settings, "search": search, "start": start, "vectors": vectors, "sequences": sequences != "lines"}
    )
    if search and leave_one_out and not fold:
        raise ArgoraError("A search runs on one split. Add --fold N, then cross-validate the settings that it finds.")

    from argora._training.tagger.recipe import ENCODER_RECIPE, TaggerRecipe
    from argora._training.tagger.splits import fixed_split, folds

    read = read_corpus(located(corpus, progress := checked_progress(progress)))
    chosen = task_for(read.documents, task, dict(labels or {}), sequences)
    defaults = ENCODER_RECIPE if network == "encoder" else TaggerRecipe()
    recipe = defaults.changed({**settings, "task": chosen, "vectors": vectors and Path(vectors), "seed": seed})
    recipe = recipe.starting_from(load_tagger(start), settings) if start else recipe
    splits = folds(read) if leave_one_out or fold else [fixed_split(read)]
    if fold and not 0 < fold <= len(splits):
        raise ArgoraError(f"There is no fold {fold}: the corpus has {len(splits)} different texts.")
    splits = [splits[fold - 1]] if fold else splits

    from argora._training.tagger.search import search as run_search
    from argora._training.tagger.train import cross_validate, fit_tagger

    if search:
        return run_search(splits[0], recipe, settings, search, Path(out), progress)
    if len(splits) > 1:
        return cross_validate(splits, recipe, Path(out), progress)
    return fit_tagger(splits[0], recipe, Path(out), progress)


def _starts(start: DataPaths | None) -> list[Folder]:
    return [start] if isinstance(start, str | PathLike) else list(start or ())


def _sentences(paths: Sequence[Path], columns: Sequence[str]) -> list[str]:

    texts = [
        row.text for row in read_inputs(paths, Columns(texts=columns), by_line=True) if not is_non_answer(row.text)
    ]
    sentences = [text[start:end] for text in texts for start, end, is_part in passages(text) if not is_part]
    if not sentences:
        raise ArgoraError("--texts holds no sentences.")
    return sentences


def _check_network(network: str, given: Mapping[str, object]) -> None:
    if network not in _OWN_OPTIONS:
        raise ArgoraError(f'The network must be "bilstm" or "encoder", not {network!r}.')
    for other, names in _OWN_OPTIONS.items():
        if other != network and (name := next((name for name in names if given.get(name)), None)):
            raise ArgoraError(f"--{name.replace('_', '-')} is only for --network {other}.")
