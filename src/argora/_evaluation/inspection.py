"""Gather what figures 2 to 5 of Frau et al. (2019) show, for some taggers and a corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError
from argora._evaluation.tagger import TAG_MEANINGS, scored
from argora._mining.cues import guideline_cues
from argora._mining.sequences import sequences_for, sequences_of
from argora._mining.tagging import tag
from argora._models.taggers.loading import load_tagger
from argora._progress import Progress, within
from argora._records.documents import Document
from argora._reporting.attention import Inspection, Trial, View
from argora._storage import read_versioned


def inspect(names: Sequence[str], documents: Sequence[Document], split: str, progress: Progress) -> Inspection:
    """A search's folder stands for the best model of each variant. Cue words are counted over every document."""
    trials, models = [], list[str | Path]()
    for name in names:
        searched = _searched(folder := Path(name))
        trials += [trial for trial, _ in searched]
        models += [folder / model for _, model in searched if model] or [name]
    views = []
    for number, tagger in enumerate(map(load_tagger, models), start=1):
        stage = within(progress, f"Model {number} of {len(models)}")
        shown = {sequence.document.id for sequence in sequences_for(tagger, documents, split)}
        has_attention = tagger.architecture.attention != "none"
        sequences = sequences_of((d for d in documents if has_attention or d.id in shown), tagger.task)
        tagged = tag(tagger, sequences, stage)
        pairs = [pair for pair in zip(sequences, tagged, strict=True) if pair[0].document.id in shown]
        figures = scored([sequence.tags for sequence, _ in pairs], [result.tags for _, result in pairs])
        views.append(View(tagger, pairs, figures, guideline_cues(sequences, tagged) if has_attention else []))
    return Inspection(views, trials, split, TAG_MEANINGS)


def _searched(folder: Path) -> list[tuple[Trial, Any]]:
    if not (path := folder / "search.json").is_file():
        return []
    try:
        return [
            (Trial(t["trial"], t["attention"], t["variant"], t["dev"]["weighted_f1"]), t["model"])
            for t in read_versioned(path, newest=1, written_by="argora train tagger")["trials"]
        ]
    except (KeyError, TypeError) as error:
        raise ArgoraError(f"{path} is damaged. Run the search's command again to write it anew.") from error
