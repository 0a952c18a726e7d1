"""Sentiment against people's labels, beside DistilBERT tuned on SST-2.

    PYTHONPATH=recipes python benchmarks/sentiment.py DATA_FOLDER

FABSA: the reviews whose labels are all positive or all negative. NHS: negative, neutral and positive in one trust's
comments, by a rater trained without that trust. An answer's sentiment is the mean of its sentences'.
"""

import sys
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from coded import CodedSet
from sklearn.metrics import accuracy_score, f1_score
from train_raters import passages, trained
from transformers import pipeline

from argora._keypoints.matching.passages import split_passages
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import bundled_rater, load_matcher
from argora._models.rater import Rater
from argora._text.non_answers import is_non_answer

PEER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def of_answers(rater: Rater, vectors: Vectors, texts: list[str]) -> np.ndarray:
    """(answers, 3): positive, negative, and neutral or mixed."""
    pieces = split_passages(texts)
    chances = rater.sentiments(*vectors.with_words(list(compress(pieces.texts, pieces.is_sentence))))
    means = pd.DataFrame(chances).groupby(pieces.owners[pieces.is_sentence]).mean()
    positive, negative, neutral, mixed = means.reindex(range(len(texts)), fill_value=0).to_numpy().T
    both = np.minimum(positive, negative)
    return np.column_stack([positive - both, negative - both, neutral + mixed + 2 * both])


def fabsa(data: Path, vectors: Vectors) -> dict[str, dict[str, float]]:
    texts, true = [], []
    for coded in map(CodedSet, sorted(data.glob("coded/fabsa-*"))):
        signs, labels = coded.codes.iloc[:, -1].str.rpartition(".")[2].astype(int).to_numpy(), coded.pairs("labels")
        praises, blames = labels[:, signs > 0].any(axis=1), labels[:, signs < 0].any(axis=1)
        texts += list(coded.answers["text"][praises != blames])
        true += list(praises[praises != blames])
    ours = of_answers(bundled_rater("default"), vectors, texts)
    theirs = [one["label"] == "POSITIVE" for one in pipeline("text-classification", PEER)(texts, truncation=True)]
    return {
        f"FABSA, {name}": {"accuracy": accuracy_score(true, said), "macro_f1": f1_score(true, said, average="macro")}
        for name, said in (("Argora", ours[:, 0] > ours[:, 1]), ("DistilBERT", theirs))
    }


def nhs(data: Path, vectors: Vectors, trust: str) -> dict[str, float]:
    rows = pd.read_csv(data / "nhs/feedback.csv").dropna(subset=["answer", "sentiment"])
    rows = rows[(rows["trust"] == trust) & ~rows["answer"].map(is_non_answer)]
    rater = trained(vectors, list(passages(data, without_trust=trust)), english=True)
    said = of_answers(rater, vectors, list(rows["answer"])).argmax(axis=1)
    true = rows["sentiment"].map({1: 0, 2: 0, 3: 2, 4: 1, 5: 1})
    return {"accuracy": accuracy_score(true, said), "macro_f1": f1_score(true, said, average="macro")}


if __name__ == "__main__":
    folder, store = Path(sys.argv[1]), Vectors(load_matcher(None).encoder)
    figures = fabsa(folder, store) | {f"NHS, {trust}": nhs(folder, store, trust) for trust in ("NEAS", "NHFT")}
    print(pd.DataFrame(figures).T.round(3))
