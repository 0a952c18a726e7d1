"""Compare the matcher methods of Schroter et al. on ArgKP-2021.

    python benchmarks/matchers.py DATA_FOLDER WORK_FOLDER [RUN ...]

Each finished run goes to benchmarks/results/matchers/ and is not run again, and an unfinished one resumes. Start the
command several times to share the work. With the run `table`, it only prints the results.
"""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import torch

from argora._cli.terminal import showing_progress
from argora._evaluation.matcher import matcher_figures
from argora._inputs.corpora.labelled import read_labelled
from argora._inputs.corpora.similarities import read_argq, read_sts
from argora._models.hub import TORCH_REPOSITORY
from argora._models.matcher import BUNDLED, load_matcher
from argora._progress import Progress, within
from argora._storage import write_text
from argora._training.matcher.recipe import Recipe, checked, read_recipe
from argora._training.workplace import claimed

RESULTS = Path(__file__).parent / "results" / "matchers"
SHORT = {"method": "siamese", "epochs": 1}
JOINT = {"method": "joint"}


class Run(NamedTuple):
    """`start` is an earlier run to go on from. Without a recipe, the bundled model of that name is measured."""

    recipe: Recipe | None
    start: str | None = None


def quicker(recipe: Recipe) -> Recipe:
    """The encoder is trained in mixed precision, if the processor has instructions for it. The result says which."""
    helps = torch.cpu.get_capabilities().get("avx512_bf16", False)
    stages = [stage.model_copy(update={"bfloat16": helps and stage.method != "features"}) for stage in recipe.stages]
    return recipe.model_copy(update={"stages": stages})


def shuffled(recipe: Recipe) -> Recipe:
    stages = [s.model_copy(update={"shuffle": True}) if s.method == "siamese" else s for s in recipe.stages]
    return recipe.model_copy(update={"stages": stages})


def last_stage(recipe: Recipe) -> Recipe:
    return recipe.model_copy(update={"stages": recipe.stages[-1:]})


def small(*stages: dict[str, Any], seed: int = 0) -> Recipe:
    settings = {"encoder": TORCH_REPOSITORY, "max_tokens": 70, "seed": seed, "stages": list(stages)}
    return quicker(checked(settings, "A run"))


RUNS = {
    **{name: Run(None) for name in BUNDLED},
    "snn": Run(quicker(read_recipe("snn"))),
    "tsdae-snn": Run(quicker(read_recipe("tsdae-snn"))),
    "snn-pos": Run(last_stage(read_recipe("snn-pos")), "snn"),
    "snn-shuffled": Run(shuffled(read_recipe("snn"))),
    "tsdae-snn-shuffled": Run(quicker(shuffled(read_recipe("tsdae-snn")))),
    "snn-pos-shuffled": Run(last_stage(read_recipe("snn-pos")), "snn-shuffled"),
    **{f"small-{seed}": Run(small(SHORT, seed=seed)) for seed in range(3)},
    **{f"small-{kind}": Run(small({"method": "features", "kind": kind}), "small-0") for kind in ("pos", "tfidf")},
    "small-mixed": Run(small(SHORT | {"topics_per_batch": 4})),
    "small-adapter": Run(small(SHORT | {"rank": 16, "learning_rate": 5e-4})),
    **{
        f"small-{method}": Run(small({"method": method}, SHORT))
        for method in ("tsdae", "mlm", "simcse", "contrastive-tension", "sts")
    },
    "small-argq": Run(small({"method": "argq", "arguments_per_topic": 100}, SHORT)),
    "small-joint": Run(small(JOINT)),
    "alshomary": Run(quicker(read_recipe("alshomary"))),
    "enigma": Run(quicker(read_recipe("enigma"))),
}


def measure(name: str, data: Path, work: Path, progress: Progress) -> dict[str, Any]:
    """Trained on all of the train split, and calibrated on dev."""
    from argora._training.matcher.planning import Data
    from argora._training.matcher.train import fit_matcher

    splits = {split: read_labelled([data / "argkp2021"], split=split) for split in ("train", "dev", "test")}
    recipe, start = RUNS[name]
    if recipe:
        auxiliary = read_sts(data / "stsb"), read_argq(data / "argq30k")
        given = Data({"argkp2021": splits["train"]}, splits["dev"], (), *auxiliary)
        recipe = recipe.model_copy(update={"held_out": 0.0} | ({"encoder": None} if start else {}))
        fit_matcher(given, [load_matcher(work / start)] if start else [], recipe, work / name, progress)
    matcher = load_matcher(work / name if recipe else name)
    strictness = matcher.calibration.strictness
    figures = {split: matcher_figures(matcher, splits[split], strictness, progress) for split in ("dev", "test")}
    return {"recipe": recipe and recipe.model_dump(exclude_none=True), "strictness": strictness, **figures}


def print_table() -> None:
    print(
        "| Run | Dev | Test | Dev, old | Test, old | In Argora: dev | test | Test F1 | Test ARI |\n" + "|---" * 9 + "|"
    )
    for name in RUNS:
        if (path := RESULTS / f"{name}.json").is_file():
            result = json.loads(path.read_text())
            cells = [
                f"{result[split][f'{kind}strict']:.3f} / {result[split][f'{kind}relaxed']:.3f}"
                for kind in ("bare_", "bare_old_", "")
                for split in ("dev", "test")
            ]
            print("|", " | ".join([name, *cells, *(f"{result['test'][key]:.2f}" for key in ("f1", "ari"))]), "|")


def main(data: Path, work: Path, names: list[str]) -> None:
    for name in [] if names == ["table"] else names or RUNS:
        start = RUNS[name].start
        with claimed(work, name, wait=False) as is_mine, showing_progress(quiet=False) as progress:
            if is_mine and not (RESULTS / f"{name}.json").is_file():
                with claimed(work, start or f"{name}-start", wait=True):
                    if start and not (work / start / "MODEL_CARD.md").is_file():
                        measure(start, data, work, within(progress, start))
                result = measure(name, data, work, within(progress, name))
                write_text(RESULTS / f"{name}.json", json.dumps(result, indent=1) + "\n")
    print_table()


if __name__ == "__main__":
    if len(sys.argv) < 3 or set(sys.argv[3:]) - {*RUNS, "table"}:
        sys.exit(f"{__doc__}\nRuns: {', '.join(RUNS)}")
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
