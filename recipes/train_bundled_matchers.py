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
from argora._training.matcher.weights import averaged

Sets = Mapping[str, Sequence[LabelledTopic]]

SEED = 0
NAMES = {"default": "argora-matcher-2", "multilingual": "argora-multilingual-2", "fast": "argora-fast-2"}
ENCODERS = {"default": TORCH_REPOSITORY, "multilingual": MULTILINGUAL.repository}
_MATCHING = {"frames": 1.2, "denials": 1, "surveys": 1, "debates": 1, "argkp": 1, "argq": 1, "perspectrum": 1}
_OPPOSITES = {"opposites": 1, "remedies": 0.5, "patterns": 0.2, "grids": 0.8, "stances": 1}
_SAMPLE = {"frames": 0.6, "denials": 0.5, "surveys": 0.2, "argkp": 0.5, "opposites": 0.4, "remedies": 0.2, "grids": 0.4}
_SIDES = {"opposites": 2, "patterns": 1.5, "remedies": 0.7, "grids": 1, "denials": 1, "frames": 0.2, "argkp": 0.5}
STAGES = {
    "default": [(Joint(), _MATCHING | _OPPOSITES), (Joint(learning_rate=7e-4), _SIDES)],
    "multilingual": [
        (Joint(rank=8, anchor=2), _SAMPLE),
        (Joint(rank=8, learning_rate=1e-3), {kind: 0.45 * passes for kind, passes in _SIDES.items()}),
    ],
}
"""Each stage's settings, and how often it sees each kind of topic. A fraction is a sample of the topics.

The first stage alone leaves "too hot" and "too cold" close together, so the second is mostly opposites. That
costs some matching, so the two results are averaged.
"""
CODED_SOURCES = ("nhs", "napire")
PATTERNED = ("tones", "swaps")
"""These join only to fit the rare terms. Fitted together, sentiment takes over from polarity, and opposites match."""


def as_topics(folder: Path, sets: Mapping[str, list[Record]]) -> Sets:
    folder.mkdir(parents=True, exist_ok=True)
    for name, topics in sets.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(topic) + "\n" for topic in topics), encoding="utf-8")
    return {name: read_labelled([folder / f"{name}.jsonl"], split="train") for name in sets}


def trained(name: str, training: Sets, work: Path, progress: Progress) -> Matcher:
    if name == "fast":
        if not (folder := work / "trained/fast").is_dir():
            distilled(trained("default", training, work, progress), training, SEED, progress).save(folder)
        return load_matcher(folder)
    stages: list[Matcher] = []
    for number, (stage, passes) in enumerate(STAGES[name]):
        if not (folder := work / f"trained/{name}-{number + 1}").joinpath("matcher.json").is_file():
            rng, topics = random.Random(SEED + number), []
            for kind, times in passes.items():
                topics += [*training[kind]] * int(times) + rng.sample(
                    training[kind], int(times % 1 * len(training[kind]))
                )
            recipe = Recipe(encoder=ENCODERS[name], max_tokens=64, seed=SEED + number, stages=[stage])
            build(recipe, Material(topics, [], (), ()), stages[-1] if stages else None, folder, progress)[0].save(
                folder
            )
        stages.append(load_matcher(folder))
    return replace(stages[-1], weights=averaged([stage.weights for stage in stages]))


def main(public: Path, work: Path, names: Sequence[str]) -> None:
    own = work / "data" / "-".join(names)
    training, held = (as_topics(own / use, sets) for use, sets in zip(("train", "held"), prepared(public), strict=True))
    with showing_progress(quiet=False) as progress:
        for name in names:
            matcher = replace(trained(name, training, work, progress), name=NAMES[name], calibration=UNFITTED)
            vectors = Vectors(matcher.encoder)
            for left_out in (None, *CODED_SOURCES) if name == "default" else (None,):
                topics = [t for source, theirs in held.items() if source not in (left_out, *PATTERNED) for t in theirs]
                fitted, patterned = matcher, [topic for source in PATTERNED for topic in held[source]]
                for own, rare in ((topics, False), (topics + patterned, True)):
                    calibration = calibrate(fitted, own, vectors, SEED, UNFITTED.strictness, rare=rare)
                    fitted = replace(fitted, calibration=calibration)
                fitted.save(work / (f"without-{left_out}" if left_out else f"bundled/{name}"))


if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= BUNDLED.keys():
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or list(BUNDLED))
