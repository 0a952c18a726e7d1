"""Run the stages that change the encoder, each from the folder that the one before it wrote."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import assert_never

from argora._inputs.corpora.labelled import LabelledTopic
from argora._inputs.corpora.similarities import Similarity
from argora._storage import read_versioned, write_text
from argora._training.matcher import unsupervised
from argora._training.matcher.auxiliary import quality_pairs, similarity
from argora._training.matcher.siamese import siamese
from argora._training.matcher.stages import Argq, EncoderStage, Mlm, Siamese, Simcse, Sts, Tension, Tsdae
from argora._training.matcher.steps import CHECKPOINT, Bench, Lesson, learn
from argora._training.transformer import Transformer

_DONE = "losses.json"


@dataclass(frozen=True)
class Material:
    """What the stages learn from. None of it comes from a topic that is held out."""

    topics: Sequence[LabelledTopic]
    texts: Sequence[str] = ()
    sts: Sequence[Similarity] = ()
    argq: Sequence[Similarity] = ()


def run_stage(stage: EncoderStage, source: Path, material: Material, max_tokens: int, bench: Bench) -> list[float]:
    """Write the trained encoder to the bench's folder, unless it is there already. Returns the losses."""
    assert bench.folder
    if not (bench.folder / _DONE).is_file():
        rng, encoder = bench.rng(), Transformer.load(source, max_tokens)
        losses = learn(_lesson(stage, encoder, source, material, rng), stage, bench)
        encoder.save(bench.folder)
        write_text(bench.folder / _DONE, json.dumps({"format": 1, "losses": losses}))
    (bench.folder / CHECKPOINT).unlink(missing_ok=True)
    return read_versioned(bench.folder / _DONE, newest=1, written_by="argora train matcher")["losses"]


def _lesson(stage: EncoderStage, encoder: Transformer, source: Path, material: Material, rng: random.Random) -> Lesson:
    match stage:
        case Tsdae():
            return unsupervised.tsdae(encoder, source, material.texts, stage, rng)
        case Mlm():
            return unsupervised.mlm(encoder, source, material.texts, stage, rng)
        case Simcse():
            return unsupervised.simcse(encoder, material.texts, stage, rng)
        case Tension():
            return unsupervised.tension(encoder, material.texts, stage, rng)
        case Sts():
            return similarity(encoder, material.sts, stage, rng)
        case Argq():
            return similarity(encoder, quality_pairs(material.argq, stage, rng), stage, rng)
        case Siamese():
            return siamese(encoder, material.topics, stage, rng)
        case _:
            assert_never(stage)
