"""Make the three bundled matchers from their published encoders.

    python recipes/train_bundled_matchers.py PUBLIC_DATA WORK_FOLDER [default] [multilingual] [fast]

docs/training.md says what PUBLIC_DATA holds. Each model is written to WORK_FOLDER/bundled/NAME. The default is also
calibrated without each source of coded sets, into WORK_FOLDER/without-SOURCE, for benchmarks/coded.py.
Training resumes where it stopped, and is not repeated once it has finished.
"""

import json
import random
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from distil_fast import distilled
from frames import Record
from prepare_matcher_data import prepared

from argora._cli.terminal import showing_progress
from argora._inputs.corpora.labelled import LabelledTopic, read_labelled
from argora._models.encoders.vectors import Vectors
from argora._models.hub import MULTILINGUAL, TORCH_REPOSITORY
from argora._models.matcher import BUNDLED, Matcher, load_matcher
from argora._progress import Progress
from argora._training.matcher.build import build
from argora._training.matcher.calibration import UNFITTED, calibrate
from argora._training.matcher.chain import Material
from argora._training.matcher.recipe import Recipe
from argora._training.matcher.stages import Joint

Sets = Mapping[str, Sequence[LabelledTopic]]

SEED = 0
NAMES = {"default": "argora-matcher-2", "multilingual": "argora-multilingual-2", "fast": "argora-fast-2"}
RECIPES = {
    "default": Recipe(encoder=TORCH_REPOSITORY, max_tokens=64, seed=SEED, stages=[Joint(learning_rate=6e-4)]),
    "multilingual": Recipe(
        encoder=MULTILINGUAL.repository, max_tokens=64, seed=SEED, stages=[Joint(learning_rate=6e-4, rank=8, anchor=2)]
    ),
}
PASSES = {
    "default": {
        **{"frames": 1.2, "denials": 1, "surveys": 1, "debates": 1, "argkp": 1, "argq": 1, "perspectrum": 1},
        **{"opposites": 1, "remedies": 0.5, "patterns": 0.2, "grids": 0.8, "stances": 1},
    },
    "multilingual": {
        "frames": 0.6,
        "denials": 0.5,
        "surveys": 0.2,
        "argkp": 0.5,
        "opposites": 0.4,
        "remedies": 0.2,
        "grids": 0.4,
    },
}
"""How often each kind of topic is seen. A fraction is a sample of the topics."""
CODED_SOURCES = ("nhs", "napire")


def as_topics(folder: Path, sets: Mapping[str, list[Record]]) -> Sets:
    folder.mkdir(parents=True, exist_ok=True)
    for name, topics in sets.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(topic) + "\n" for topic in topics), encoding="utf-8")
    return {name: read_labelled([folder / f"{name}.jsonl"], split="train") for name in sets}


def trained(name: str, training: Sets, work: Path, progress: Progress) -> Matcher:
    if not (folder := work / "trained" / name).joinpath("matcher.json").is_file():
        if name == "fast":
            distilled(trained("default", training, work, progress), training, SEED, progress).save(folder)
        else:
            rng, topics = random.Random(SEED), []
            for kind, passes in PASSES[name].items():
                topics += [*training[kind]] * int(passes) + rng.sample(
                    training[kind], int(passes % 1 * len(training[kind]))
                )
            build(RECIPES[name], Material(topics, [], (), ()), None, folder, progress)[0].save(folder)
    return replace(load_matcher(folder), name=NAMES[name], calibration=UNFITTED)


def main(public: Path, work: Path, names: Sequence[str]) -> None:
    own = work / "data" / "-".join(names)
    training, held = (as_topics(own / use, sets) for use, sets in zip(("train", "held"), prepared(public), strict=True))
    with showing_progress(quiet=False) as progress:
        for name in names:
            matcher = trained(name, training, work, progress)
            vectors = Vectors(matcher.encoder)
            for left_out in (None, *CODED_SOURCES) if name == "default" else (None,):
                topics = [topic for source, theirs in held.items() if source != left_out for topic in theirs]
                fitted = replace(matcher, calibration=calibrate(matcher, topics, vectors, SEED, UNFITTED.strictness))
                fitted.save(work / (f"without-{left_out}" if left_out else f"bundled/{name}"))


if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= BUNDLED.keys():
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or list(BUNDLED))
