"""What a default of fewer layers would cost in F1, once distilled. It is measured as in shortcuts.py.

    python benchmarks/distilled_layers.py DATA_FOLDER WORK_FOLDER

WORK_FOLDER is that of recipes/train_bundled_matchers.py, whose training texts are used with Austin's. Every weight of
the layers that are kept is trained to give the default's token states. That takes about 45 minutes of one core.
"""

import random
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from coded import CodedSet
from shortcuts import NETWORK, WHOLE, Opened, f1, opened
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModel

from argora._cli.terminal import showing_progress
from argora._inputs.corpora.labelled import read_labelled
from argora._keypoints.matching.passages import split_passages
from argora._models.encoders import adapter
from argora._models.encoders.encoder import Encoder, encoder_input
from argora._text.hashing import distinct
from argora._training.matcher.joint import texts_of
from argora._training.matcher.stages import Schedule
from argora._training.matcher.steps import Bench, Lesson, learn
from argora._training.transformer import encoder_folder, pretrained

KEPT, N_TOKENS, BATCH_TOKENS, MOST_TOKENS = (0, 1, 4, 5), 2_600_000, 640, 48
SCHEDULE = Schedule(learning_rate=2e-4, warm_up=0.03)


def student() -> torch.nn.Module:
    dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    model = pretrained(AutoModel, encoder_folder(), add_pooling_layer=False, **dropout)
    weights = adapter.with_adapter(adapter._published_weights(), NETWORK.adapter)
    model.load_state_dict({name: torch.tensor(weights[name]) for name in model.state_dict()})
    model.encoder.layer = torch.nn.ModuleList(model.encoder.layer[number] for number in KEPT)
    model.embeddings.requires_grad_(False)
    return model


def batches(texts: list[str]) -> list[np.ndarray]:
    by_length, rng = defaultdict(list), random.Random(0)
    for own in WHOLE.tokenizer.encode_batch(list(map(encoder_input, distinct(split_passages(texts).texts)))):
        if 2 < len(own.ids) <= MOST_TOKENS:
            by_length[len(own.ids)].append(own.ids)
    found: list[np.ndarray] = []
    while len(found) < N_TOKENS // BATCH_TOKENS:
        epoch = [
            own
            for length, ids in by_length.items()
            for own in np.array_split(rng.sample(ids, len(ids)), -(-len(ids) * length // BATCH_TOKENS))
        ]
        found += rng.sample(epoch, len(epoch))
    return found[: N_TOKENS // BATCH_TOKENS]


def loss(model: torch.nn.Module, ids: np.ndarray) -> Tensor:
    ours, theirs = model(torch.tensor(ids, device=model.device))[0].cpu(), torch.tensor(WHOLE._read(ids))
    by_text = 1 - F.cosine_similarity(ours.mean(dim=1), theirs.mean(dim=1)).mean()
    return by_text + (ours - theirs).square().mean() / theirs.square().mean()


def main(data: Path, work: Path) -> None:
    texts = texts_of(read_labelled(sorted(work.glob("data/default*/train/*.jsonl")), split="train"))
    texts, model = [*texts, *pd.read_csv(data / "austin/dataset_austin.csv")["text"]], student()
    with showing_progress(quiet=False) as progress:
        lesson = Lesson(model, [partial(loss, model, ids) for ids in batches(texts)])
        (folder := work / "layers").mkdir(exist_ok=True)
        losses = learn(lesson, SCHEDULE, Bench(0, folder, progress))
    print("loss", [round(part.mean().item(), 3) for part in np.array_split(losses, 10)], flush=True)
    weights = {name: own.cpu().numpy() for name, own in model.state_dict().items()}
    short = Encoder(Opened(opened(patch.object(adapter, "with_adapter", lambda *_: weights))), None, WHOLE._projection)
    sets = [CodedSet(folder) for folder in sorted((data / "coded").iterdir()) if not folder.name.startswith("cimt")]
    for name, encoder in (("as it is", WHOLE), ("distilled", short)):
        print(f"{name}: {np.mean([f1(coded, encoder, lambda _: ()) for coded in sets]):.3f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
