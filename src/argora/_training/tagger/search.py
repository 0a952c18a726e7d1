"""The random search of Frau et al. (2019), kept in an Optuna study that several processes can share."""

import json
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from argora._models.taggers.loading import load_tagger
from argora._progress import Progress, within
from argora._storage import write_text
from argora._training.tagger.card import model_card
from argora._training.tagger.plan import settle_plan
from argora._training.tagger.recipe import TaggerRecipe
from argora._training.tagger.splits import Split
from argora._training.tagger.train import Record, checked_inputs, fit_tagger, read_record
from argora._training.workplace import claimed

SPACE: dict[str, tuple[Any, ...]] = {
    "attention": ("word", "none", "context"),
    "activation": ("sigmoid", "linear", "tanh"),
    "units": (30, 50, 100, 200),
    "batch_size": (30, 50, 100, 200),
    "dropout": (0.1, 0.2, 0.3, 0.4, 0.5),
    "output": ("softmax", "crf"),
    "characters": ("none", "cnn", "lstm"),
    "character_width": (16, 32, 64),
}


def search(
    split: Split, recipe: TaggerRecipe, fixed: Mapping[str, Any], n_trials: int, out: Path, progress: Progress
) -> Record:
    """Run trials until the study has `n_trials`, and save the best on dev in `out`. `fixed` settings are not searched.

    A trial's settings follow from its number and the seed, so the workers and interruptions do not change the result.
    """
    space = {name: (fixed[name],) if name in fixed else choices for name, choices in SPACE.items()}
    checked_inputs(split, recipe)
    settle_plan(out, recipe, split, **{name: list(choices) for name, choices in space.items()})
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with claimed(out, "study", wait=True):
        # The default lock is a symbolic link, which some file systems lack.
        journal = str(out.resolve() / "study.jsonl")
        storage = JournalStorage(JournalFileBackend(journal, lock_obj=JournalFileOpenLock(journal)))
        study = optuna.create_study(storage=storage, study_name="tagger", direction="maximize", load_if_exists=True)
    while True:
        with ExitStack() as claims:
            trial = _next_trial(study, space, recipe.seed, n_trials, out, claims)
            if trial is None:
                break
            stage = within(progress, f"Trial {trial.number + 1} of {n_trials}")
            record = fit_tagger(split, recipe.changed(trial.params), _folder(out, trial), stage)
            study.tell(trial.number, max(record["dev_scores"]), skip_if_finished=True)
    with claimed(out, "study", wait=True):
        return _conclude(study, out)


def _next_trial(
    study: optuna.Study, space: Mapping[str, tuple[Any, ...]], seed: int, n_trials: int, out: Path, claims: ExitStack
) -> FrozenTrial | None:
    """First a trial whose worker has died, then a new one. Last, wait for one that another worker has."""

    def claim(trial: FrozenTrial, *, wait: bool) -> bool:
        return claims.enter_context(claimed(out, f"trial-{trial.number + 1}", wait=wait))

    with claimed(out, "study", wait=True):
        running = []
        for trial in study.get_trials(states=[TrialState.RUNNING]):
            if trial.params.keys() != space.keys():
                study.tell(trial.number, state=TrialState.FAIL)
            elif claim(trial, wait=False):
                return trial
            else:
                running.append(trial)
        number = len(study.get_trials(states=[TrialState.RUNNING, TrialState.COMPLETE]))
        if number < n_trials:
            trial = _ask(study, space, seed, number)
            claim(trial, wait=True)
            return trial
    return running[0] if running and claim(running[0], wait=True) else None


def _ask(study: optuna.Study, space: Mapping[str, tuple[Any, ...]], seed: int, number: int) -> FrozenTrial:
    """The kinds of attention take turns, and within them the activations, so that a short search compares them all."""
    variants = list(product(space["activation"], space["attention"]))
    activation, attention = variants[number % len(variants)]
    if not study.get_trials(states=[TrialState.WAITING]):
        study.enqueue_trial({"attention": attention, "activation": activation})
    study.sampler = optuna.samplers.RandomSampler(seed=(seed * 100_003 + number) % 2**32)
    choices: dict[str, BaseDistribution] = {name: CategoricalDistribution(values) for name, values in space.items()}
    asked = study.ask(choices).number
    return study.trials[asked]


def _folder(out: Path, trial: FrozenTrial) -> Path:
    return out / "trials" / f"trial-{trial.number + 1}"


def _conclude(study: optuna.Study, out: Path) -> Record:
    """Every trial keeps its record, but only the best of each variant keeps its weights."""
    ranked = sorted(
        study.get_trials(states=[TrialState.COMPLETE]), key=lambda trial: (-(trial.value or 0), trial.number)
    )
    records = {trial.number: read_record(_folder(out, trial)) for trial in ranked}
    best = {records[trial.number]["variant"]: trial for trial in reversed(ranked)}
    tagger, record = replace(load_tagger(_folder(out, ranked[0])), name=out.resolve().name), records[ranked[0].number]
    tagger.save(out)
    write_text(out / "MODEL_CARD.md", model_card(tagger.name, record, n_trials=len(ranked)))
    shutil.copyfile(_folder(out, ranked[0]) / "training.json", out / "training.json")
    trials = [
        {
            "trial": trial.number + 1,
            "variant": records[trial.number]["variant"],
            **trial.params,
            **{part: theirs["model"] for part, theirs in records[trial.number]["figures"].items()},
            "model": _folder(Path(), trial).as_posix() if trial in best.values() else None,
        }
        for trial in ranked
    ]
    write_text(out / "search.json", json.dumps({"format": 1, "trials": trials}, indent=1) + "\n")
    for trial in ranked:
        for name in () if trial in best.values() else ("tagger.json", "weights.safetensors", "MODEL_CARD.md"):
            (_folder(out, trial) / name).unlink(missing_ok=True)
    return record | {"trials": trials}
