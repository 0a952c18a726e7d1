"""Train a tagger on one split, measure it, and save it with its model card. Or do so for every fold."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from argora._errors import ArgoraError
from argora._evaluation.tagger import MEANINGS, tagger_figures
from argora._inputs.corpora.tags import OUTSIDE
from argora._mining.cues import known_cue_words
from argora._mining.sequences import TokenSequence, sequences_of
from argora._mining.tagging import tag
from argora._models.taggers.encoder_tagger import EncoderArchitecture
from argora._models.taggers.loading import Tagger
from argora._models.taggers.word_vectors import ListedVectors, derived_vectors, read_vectors
from argora._progress import Progress, within
from argora._storage import read_versioned, write_text
from argora._training.tagger.card import model_card
from argora._training.tagger.fit import fit
from argora._training.tagger.plan import settle_plan
from argora._training.tagger.recipe import TaggerRecipe
from argora._training.tagger.splits import Split
from argora._training.workplace import claimed
from argora._version import __version__

Record = dict[str, Any]

_WORDS_FOR_CUES = 150_000
"""Of a larger corpus, only some documents are read again to find the cue words."""

_log = logging.getLogger(__name__)
_read_vectors = lru_cache(maxsize=1)(read_vectors)


def checked_inputs(
    split: Split, recipe: TaggerRecipe
) -> tuple[list[TokenSequence], list[TokenSequence], list[TokenSequence], ListedVectors | None]:
    """Each part's sequences, and the vector file. Call it before a folder is set aside for a run that cannot start."""
    train, dev, test = (sequences_of(documents, recipe.task) for documents in split)
    if all(set(sequence.tags) == {OUTSIDE} for sequence in train):
        labels = sorted({span.label for document in split.train for span in document.spans})
        has = f"Its labels are {', '.join(labels)}: see --task and --label." if labels else "Nothing is marked in it."
        raise ArgoraError(f"The training part has no span to learn for the task {recipe.task.name}. {has}")
    if not dev:
        raise ArgoraError(f"The dev part has no words: {split.dev[0].id} is blank.")
    known = {digest for digests in recipe.start.seen.values() for digest in digests} if recipe.start else set()
    if leaked := [document.id for document in split.test if document.digest in known]:
        _log.warning(
            "The model to start from has seen test documents, such as %s. Their figures will flatter.", leaked[0]
        )
    needed = frozenset(word for sequence in (*train, *dev, *test) for word in sequence.words)
    return train, dev, test, _read_vectors(recipe.vectors, needed) if recipe.vectors else None


def fit_tagger(split: Split, recipe: TaggerRecipe, out: Path, progress: Progress) -> Record:
    """The training record. An interrupted run goes on from its last epoch, and a finished one is only read."""
    train, dev, test, listed = checked_inputs(split, recipe)
    words = [word for sequence in train for word in sequence.words]
    settle_plan(out, recipe, split)
    with claimed(out, "training", wait=True):
        if (out / "training.json").is_file():
            return read_record(out)
        if listed and (unknown := listed.rows(words).count(-1) / len(words)) > 0.2:
            _log.warning("%s has no vector for %.0f%% of the training words.", recipe.vectors, 100 * unknown)
        checkpoint = out / "checkpoint.safetensors"
        tagger: Tagger
        if isinstance(architecture := recipe.architecture, EncoderArchitecture):
            from argora._training.tagger.encoder_fit import fit_encoder  # Only this needs the slow transformers.

            tagger, history = fit_encoder(train, dev, architecture, recipe, checkpoint, progress)
        else:
            tagger, history = fit(
                train, dev, listed or derived_vectors(words), architecture, recipe, checkpoint, progress
            )
        read = sequences_of(split.train[:: 1 + len(words) // _WORDS_FOR_CUES], recipe.task)
        cue_words = known_cue_words(read, tag(tagger, read, progress)) if architecture.attention != "none" else []
        earlier = recipe.start.seen if recipe.start else {}
        seen = {p: sorted({*earlier.get(p, ()), *(d.digest for d in getattr(split, p))}) for p in ("train", "dev")}
        tagger = replace(tagger, name=out.resolve().name, seen=seen, cue_words=cue_words)
        record = {
            "format": 1,
            "version": __version__,
            "digest": tagger.digest,
            "recipe": recipe.to_dict(),
            "variant": recipe.architecture.variant,
            "labels": tagger.labels,
            "data": {
                part: {"documents": [d.id for d in documents], "tokens": sum(len(s.words) for s in sequences)}
                for part, documents, sequences in zip(Split._fields, split, (train, dev, test), strict=True)
            },
            "losses": history.losses,
            "dev_scores": history.dev_scores,
            "best_epoch": history.best_epoch,
            "figures": {part: tagger_figures(tagger, held) for part, held in (("dev", dev), ("test", test)) if held},
        }
        tagger.save(out)
        write_text(out / "MODEL_CARD.md", model_card(tagger.name, record))
        write_text(out / "training.json", json.dumps(record, indent=1) + "\n")
        checkpoint.unlink()
    return record


def cross_validate(folds: Sequence[Split], recipe: TaggerRecipe, out: Path, progress: Progress) -> Record:
    """The mean and standard deviation of each test figure over the folds. Processes that share `out` share the work."""
    for split in folds:
        checked_inputs(split, recipe)
    settle_plan(out, recipe, folds[0], folds=len(folds))
    records: dict[int, Record] = {}
    for wait in (False, True):
        for number, split in enumerate(folds, start=1):
            with claimed(out, f"fold-{number}", wait=wait) as is_mine:
                if is_mine and number not in records:
                    stage = within(progress, f"Fold {number} of {len(folds)}")
                    records[number] = fit_tagger(split, recipe, out / f"fold-{number}", stage)
    tested = [record for _, record in sorted(records.items()) if "test" in record["figures"]]
    summary = {
        "format": 1,
        "recipe": recipe.to_dict(),
        "folds": [{"documents": r["data"]["test"]["documents"], **r["figures"]["test"]} for r in tested],
    }
    for name, statistic in (("mean", fmean), ("deviation", stdev)):
        summary[name] = {
            whose: _over_folds(statistic, [record["figures"]["test"][whose] for record in tested])
            for whose in ("model", "majority")
        }
    write_text(out / "folds.json", json.dumps(summary, indent=1) + "\n")
    return summary


def _over_folds(statistic: Callable[[list[float]], float], folds: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """A document without relations has no figure for them."""
    figures = {measure: [fold[measure] for fold in folds if measure in fold] for measure in MEANINGS}
    return {measure: statistic(theirs) for measure, theirs in figures.items() if len(theirs) > 1}


def read_record(folder: Path) -> Record:
    return read_versioned(folder / "training.json", newest=1, written_by="argora train tagger")
