"""Measure a model against labelled data."""

from collections.abc import Iterable
from typing import Any

from argora._api.summary import Folder
from argora._errors import ArgoraError
from argora._evaluation import matcher, tagger
from argora._evaluation.locating import located
from argora._inputs.corpora.labelled import read_labelled
from argora._inputs.corpora.reader import read_corpus
from argora._keypoints.languages import Model, matcher_for
from argora._mining.sequences import sequences_for
from argora._models.taggers.loading import load_tagger
from argora._progress import Progress, checked_progress
from argora._statistics.counting import check_strictness

DataPaths = Folder | Iterable[Folder]


def evaluate_matcher(
    data: DataPaths,
    *,
    split: str = "dev",
    strictness: float | None = None,
    model: Model | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Measure ranking, counts, sides and discovery against labelled pairs.

    The arguments are those of `argora evaluate matcher`, and the result is what its --json prints.
    """
    progress = checked_progress(progress)
    topics = [topic for topic in read_labelled(located(data, progress), split=split) if topic.points]
    if not any(answer.labels for topic in topics for answer in topic.answers):
        raise ArgoraError("The data holds no labelled pairs.")
    loaded, _ = matcher_for((answer.text for topic in topics for answer in topic.answers), model)
    strictness = check_strictness(loaded.calibration.strictness if strictness is None else strictness)
    about = {"format": 1, "model": loaded.name, "model_digest": loaded.identity, "strictness": strictness}
    return {**about, "topics": len(topics), **matcher.matcher_figures(loaded, topics, strictness, progress)}


def evaluate_tagger(
    corpus: DataPaths, *, model: Folder | None = None, split: str = "test", progress: Progress | None = None
) -> dict[str, Any]:
    """Measure token and span F1 against annotated documents, beside the majority baseline.

    The arguments are those of `argora evaluate tagger`, and the result is what its --json prints.
    """
    if split not in ("test", "dev", "train", "all"):
        raise ArgoraError(f'The split must be "test", "dev", "train" or "all", not {split!r}.')
    loaded, progress = load_tagger(model), checked_progress(progress)
    sequences = sequences_for(loaded, read_corpus(located(corpus, progress)).documents, split)
    figures = tagger.tagger_figures(loaded, sequences, progress)
    about = {"format": 1, "model": loaded.name, "model_digest": loaded.digest, "split": split}
    about |= {"variant": loaded.architecture.variant, "labels": list(loaded.labels)}
    sizes = {"documents": len({s.document.id for s in sequences}), "tokens": sum(len(s.words) for s in sequences)}
    return {**about, **sizes, **figures["model"], "majority": figures["majority"]}
