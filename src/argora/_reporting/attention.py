"""The page that shows taggers' attention, and the table of cue words."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle, groupby
from statistics import median
from typing import NamedTuple

import numpy as np

from argora._errors import ArgoraError
from argora._inputs.corpora.tags import label_of
from argora._mining.cues import Cue
from argora._mining.sequences import TokenSequence
from argora._models.taggers.loading import Tagger
from argora._models.taggers.tagger import Tagged
from argora._reporting.pages import render

_SHADES = 5
_OUTLIERS = 2
"""The percentage of tokens at each end that the scale of shades leaves out."""
_TOKENS_IN_PAGE = 120_000
_CLOUD_WORDS, _TABLE_WORDS = 70, 25
_CLOUD_SIZES = 0.8, 2.6
_BINS = 30
_LABEL_COLOURS = {"claim": "214 39 40", "premise": "31 107 200"}
_OTHER_COLOURS = ("0 140 90", "230 140 0", "140 80 200", "0 160 180", "210 70 160", "130 90 40", "120 140 0")


class View(NamedTuple):
    """One tagger's reading of the documents shown."""

    tagger: Tagger
    passages: list[tuple[TokenSequence, Tagged]]
    figures: Mapping[str, Mapping[str, float]]
    cues: list[Cue]

    @property
    def attention(self) -> np.ndarray:
        return np.concatenate([tagged.attention for _, tagged in self.passages])


class Trial(NamedTuple):
    number: int
    attention: str
    variant: str
    dev_f1: float


class Inspection(NamedTuple):
    views: list[View]
    trials: list[Trial]
    split: str
    meanings: Mapping[str, str]


class ShadedWord(NamedTuple):
    """`gap` is the text before it. `colour` numbers the tagger's label from 1. `true` is set if that label is wrong."""

    gap: str
    text: str
    colour: int
    shade: int
    attention: float
    true: str | None


class Histogram(NamedTuple):
    """`heights` are shares of the highest bar."""

    name: str
    low: float
    high: float
    heights: list[float]
    median: float


def attention_page(inspection: Inspection) -> str:
    views = inspection.views
    labels = sorted({label for view in views for label in view.tagger.labels})
    others = cycle(_OTHER_COLOURS)
    attending = [view for view in views if view.tagger.architecture.attention != "none"]
    by_activation = sorted(attending, key=lambda view: view.tagger.architecture.activation)
    budget = _TOKENS_IN_PAGE // len(views)
    return render(
        "attention.html",
        inspection=inspection,
        colours={label: _LABEL_COLOURS.get(label.casefold()) or next(others) for label in labels},
        shown=[(view, *_documents(view, labels, budget), _cloud(view.cues)) for view in views],
        first=views.index(_cue_view(views) or views[0]),
        histograms=[
            (activation, [_histogram(view) for view in group])
            for activation, group in groupby(by_activation, key=lambda view: view.tagger.architecture.activation)
        ],
        trials=_trial_rows(inspection.trials),
        table_words=_TABLE_WORDS,
    )


def cue_table(inspection: Inspection) -> str:
    """As Markdown."""
    if (view := _cue_view(inspection.views)) is None:
        raise ArgoraError("Cue words come from attention, and no model given has any. Train with --attention word.")
    lines = ["| ShadedWord | Attention | Uses | Signals | Examples |", "|---|---|---|---|---|"]
    for cue in view.cues[:_TABLE_WORDS]:
        signals = f"{_plain(cue.label or 'no span')} in {cue.share:.0%} of uses (all words: {cue.usual:.0%})"
        examples = " ".join(f"“{_plain(e.before)}**{_plain(e.word)}**{_plain(e.after)}”" for e in cue.examples)
        lines.append(f"| {_plain(cue.word)} | {cue.attention:.2f} | {cue.uses} | {signals} | {examples} |")
    return "\n".join(lines) + "\n"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~&$!])", r"\\\1", re.sub(r"\s+", " ", text))


def _cue_view(views: Sequence[View]) -> View | None:
    """ShadedWord attention is preferred, since it scores the word and not its place."""
    with_cues = (view for view in views if view.cues)
    return min(with_cues, key=lambda view: view.tagger.architecture.attention != "word", default=None)


def _documents(view: View, labels: Sequence[str], budget: int) -> tuple[list[tuple[str, list[list[ShadedWord]]]], int]:
    """The passages that fit in the page, by document, and how many do not."""
    low, high = np.percentile(np.abs(view.attention), [_OUTLIERS, 100 - _OUTLIERS])
    lengths = np.array([len(sequence.words) for sequence, _ in view.passages])
    fitting = view.passages[: int((np.cumsum(lengths) - lengths < budget).sum())]
    documents = [
        (id_, [_words(*passage, labels, low, high) for passage in passages])
        for id_, passages in groupby(fitting, key=lambda passage: passage[0].document.id)
    ]
    return documents, len(view.passages) - len(fitting)


def _words(sequence: TokenSequence, tagged: Tagged, labels: Sequence[str], low: float, high: float) -> list[ShadedWord]:
    strengths = (np.abs(tagged.attention) - low) / (high - low) if high > low else 0.3 + 0 * tagged.attention
    shades = np.rint(_SHADES * strengths.clip(0, 1)).astype(int).tolist()
    words, position = [], sequence.start
    for index, (start, end) in enumerate(sequence.tokens):
        said, true = label_of(tagged.tags[index]), label_of(sequence.tags[index])
        gap, position = sequence.document.text[position:start], end
        colour, wrong = labels.index(said) + 1 if said else 0, None if said == true else true or "no span"
        words.append(
            ShadedWord(gap, sequence.words[index], colour, shades[index], float(tagged.attention[index]), wrong)
        )
    return words


def _cloud(cues: Sequence[Cue]) -> list[tuple[Cue, float]]:
    """Each word with its size, the largest in the middle."""
    top, (smallest, largest) = cues[:_CLOUD_WORDS], _CLOUD_SIZES
    spread = (top[0].attention - top[-1].attention or 1) if top else 1
    sized = [(cue, smallest + (largest - smallest) * (cue.attention - top[-1].attention) / spread) for cue in top]
    return sized[1::2][::-1] + sized[::2]


def _histogram(view: View) -> Histogram:
    scores, architecture = view.attention, view.tagger.architecture
    counts, edges = np.histogram(
        scores.astype(np.float64), _BINS, {"sigmoid": (0, 1), "tanh": (-1, 1)}.get(architecture.activation)
    )
    name = f"{architecture.attention.capitalize()} attention ({view.tagger.name})"
    return Histogram(name, edges[0], edges[-1], (counts / counts.max()).tolist(), float(np.median(scores)))


def _trial_rows(trials: Sequence[Trial]) -> list[tuple[str, float, list[Trial]]]:
    """Each variant with its median, in the order of the paper's tables."""
    ordered = sorted(trials, key=lambda trial: (("none", "word", "context").index(trial.attention), trial.variant))
    groups = [(variant, list(group)) for variant, group in groupby(ordered, key=lambda trial: trial.variant)]
    return [(variant, median(trial.dev_f1 for trial in group), group) for variant, group in groups]
