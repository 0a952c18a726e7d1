"""Train the rater of each bundled matcher, and write it beside the matcher.

    python recipes/train_raters.py PUBLIC_DATA [default] [multilingual] [fast]

Run it again whenever a bundled matcher's encoder changes. data/README.md describes the labels.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from prepare_matcher_data import OWN_DATA, cdcp_comments, csv_rows
from torch import Tensor, nn

from argora._keypoints.discovery.statements import wordings
from argora._keypoints.matching.passages import split_passages
from argora._models.encoders.vectors import Vectors
from argora._models.encoders.words import WORD_WIDTH, Words
from argora._models.matcher import BUNDLED, load_matcher
from argora._models.rater import DiscoverySettings, Rater
from argora._text.hashing import stable_hash
from argora._text.language import is_foreign
from argora._text.non_answers import is_non_answer
from argora._training.matcher.weights import as_arrays

DISCOVERY = DiscoverySettings(
    most_passages=12_000,
    most_phrases=3000,
    most_tried=400,
    least_grade=0.5,
    common_answer=0.05,
    least_novelty=0.62,
    cut_merit=0.6,
    least_chance=0.3,
    unnamed_cover=0.3,
    most_overlap=0.67,
    usual_number=20,
    theme_gain=0.15,
    point_gain=0.35,
    small_gain=0.1,
    sure_gain=7.0,
    detail_step=1.6,
    theme_fit=0.35,
    point_fit=0.82,
)
EPOCHS = {"sentiment": 8, "point": 14, "theme": 16}
"""The same few hundred words name most themes, so that network does well to learn them by heart."""
WHOLE, WINDOW, BATCH, RATE, DECAY, GAIN = 96, 48, 128, 3e-3, 0.3, 15.0
STRAY_USES = 3
LONGEST_ANSWER = 30
"""In words. The coders' sentiment of a longer answer says little of any one passage."""
_MAY_BE = {"p": (1, 0, 0, 0), "n": (0, 1, 0, 0), "r": (0, 1, 0, 0), "o": (0, 0, 1, 0), "m": (0, 0, 0, 1)}
_MAY_BE |= {"1": _MAY_BE["p"], "2": _MAY_BE["p"], "3": (0, 1, 1, 1), "4": _MAY_BE["n"], "5": _MAY_BE["n"]}
"""By a label, which of `SENTIMENTS` it allows. NHS England's 3 holds neutral and mixed comments, and mild requests."""
_LABELLED = re.compile(r"^([pnrom])([0-3]) (.+)$", re.MULTILINE)


class Rated(NamedTuple):
    text: str
    sentiment: str | None
    grade: int | None


def real_passages(public: Path, without_trust: str | None) -> dict[str, str]:
    """By the hash under which data/ratings/real-passages.txt lists them."""
    english = [row["answer"] for row in csv_rows(public / "nhs/feedback.csv") if row["trust"] != without_trust]
    english += [row["text"] for path in public.glob("coded/napire-*/answers.csv") for row in csv_rows(path)]
    english += [row["argument"] for row in csv_rows(public / "argq30k/arg_quality_rank_30k.csv")]
    english += cdcp_comments(public).values()
    german = [row["text"] for row in csv_rows(public / "coded/cimt-ottensen/answers.csv")]
    passages = {*split_passages(english).texts, *split_passages(german, english=False).texts}
    return {f"{stable_hash(text):016x}": text for passage in passages for text in wordings(passage)}


def passages(public: Path, without_trust: str | None = None) -> Iterator[Rated]:
    real = real_passages(public, without_trust)
    for name in ("real-passages", "made-up-passages"):
        for sentiment, grade, key in _LABELLED.findall((OWN_DATA / f"ratings/{name}.txt").read_text("utf-8")):
            if text := real.get(key) if name == "real-passages" else key:
                yield Rated(text, sentiment, int(grade))
                yield Rated(f"{text}.", sentiment, None)
    for row in csv_rows(public / "nhs/feedback.csv"):
        is_usable = len(row["answer"].split()) <= LONGEST_ANSWER and not is_non_answer(row["answer"])
        if is_usable and row["sentiment"] and row["trust"] != without_trust:
            yield Rated(row["answer"], row["sentiment"], None)


def phrases(*, english: bool) -> Iterator[Rated]:
    """Also each good name with a stray word before or after it, which is how most bad ones look.

    A word is repeated for the phrases that hold it, or their grades would drown its own.
    """
    graded: dict[tuple[str, int], list[str]] = defaultdict(list)
    for line in (OWN_DATA / "ratings/phrases.txt").read_text("utf-8").splitlines():
        language, grade, theirs = re.split(r":? ", line, maxsplit=2)
        graded[language, int(grade)] += theirs.split("|") if language == "en" or not english else []
    rng = random.Random(0)
    held = Counter(word for theirs in graded.values() for phrase in theirs for word in phrase.split())
    for (language, grade), theirs in list(graded.items()):
        yield from (Rated(phrase, None, grade) for phrase in theirs for _ in range(min(held[phrase], 8) or 1))
        uses = Counter(word for phrase in graded[language, 0] if " " in phrase for word in phrase.split())
        strays = [word for word in uses.elements() if uses[word] >= STRAY_USES]
        strays = [word for word in strays if all(word not in graded[language, good] for good in (1, 2, 3))]
        for phrase in theirs if grade == 3 and strays else ():
            yield Rated(rng.choice(["{0} {1}", "{1} {0}"]).format(phrase, rng.choice(strays)), None, 0)


class Network(nn.Module):
    """What `Rater` runs. It reads its inputs magnified, since they are short and its weights would be slow to grow."""

    def __init__(self, width: int, n_outputs: int) -> None:
        super().__init__()
        self.whole, self.window = nn.Linear(width, WHOLE), nn.Linear(3 * WORD_WIDTH, WINDOW)
        self.out, self.noise, self.dropout = nn.Linear(WHOLE + WINDOW, n_outputs), nn.Dropout(0.15), nn.Dropout(0.3)

    def forward(self, vectors: Tensor, windows: Sequence[Tensor]) -> Tensor:
        lengths = torch.tensor(list(map(len, windows)))
        strongest = torch.segment_reduce(self.window(GAIN * torch.cat(list(windows))), "max", lengths=lengths)
        return self.out(self.dropout(torch.cat([self.whole(GAIN * self.noise(vectors)), strongest], dim=1).relu()))


def fitted(
    encodings: tuple[np.ndarray, Words], targets: Tensor, loss: Callable[[Tensor, Tensor], Tensor], epochs: int
) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    vectors, words = torch.tensor(encodings[0]), encodings[1]
    windows = torch.from_numpy(words.windows()).split(words.lengths.tolist())
    network = Network(vectors.shape[1], targets.shape[1])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=epochs * -(-len(vectors) // BATCH))
    for batch in (batch for _ in range(epochs) for batch in torch.randperm(len(vectors)).split(BATCH)):
        optimizer.zero_grad()
        loss(network(vectors[batch], [windows[row] for row in batch.tolist()]), targets[batch]).backward()
        optimizer.step()
        schedule.step()
    magnified = {"whole.weight": GAIN * network.whole.weight, "window.weight": GAIN * network.window.weight}
    return as_arrays(network.state_dict() | magnified)


def _any_allowed(outputs: Tensor, allowed: Tensor) -> Tensor:
    return -(outputs.softmax(dim=1) * allowed).sum(dim=1).log().mean()


def trained(vectors: Vectors, rated: Sequence[Rated], *, english: bool) -> Rater:
    rated = [one for one in rated if not (english and is_foreign(one.text))]
    allowed = torch.tensor([_MAY_BE[one.sentiment] for one in rated])
    networks = {
        "sentiment": fitted(vectors.with_words([one.text for one in rated]), allowed, _any_allowed, EPOCHS["sentiment"])
    }
    for kind, theirs in (("point", rated), ("theme", phrases(english=english))):
        graded = [one for one in theirs if one.grade is not None]
        targets = torch.tensor([[one.grade / 3] for one in graded])
        networks[kind] = fitted(
            vectors.with_words([one.text for one in graded]), targets, nn.BCEWithLogitsLoss(), EPOCHS[kind]
        )
    return Rater({f"{kind}.{name}": w for kind, own in networks.items() for name, w in own.items()}, DISCOVERY)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= BUNDLED.keys():
        sys.exit(__doc__)
    labelled = list(passages(Path(sys.argv[1])))
    for model in sys.argv[2:] or BUNDLED:
        matcher = load_matcher(model)
        trained(Vectors(matcher.encoder), labelled, english=matcher.reads_only_english).save(BUNDLED[model] / "rater")
