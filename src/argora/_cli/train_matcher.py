"""argora train matcher"""

from pathlib import Path
from typing import Annotated

from typer import Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination, check_extra
from argora._cli.terminal import showing_progress


def matcher(
    data: options.LabelledData,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the model and its card.")],
    start: Annotated[
        list[str] | None,
        Option(
            metavar="DIR",
            help="A model to go on from, or `base` for none. Several are averaged. Default: the bundled model.",
        ),
    ] = None,
    split: Annotated[str, Option(metavar="NAME", help="Which files of a KPA-2021 folder.")] = "train",
    epochs: Annotated[
        int, Option(metavar="N", min=0, help="Passes over the data. 0 only averages and calibrates.")
    ] = 1,
    learning_rate: Annotated[float, Option(metavar="RATE", min=0, max=1, help="The peak learning rate.")] = 6e-4,
    anchor: Annotated[float, Option(metavar="W", min=0, help="How hard to hold similarities where they start.")] = 0.0,
    restore: Annotated[
        float, Option(metavar="SHARE", min=0, max=1, help="With --anchor, move open answers back to the base encoder.")
    ] = 0.0,
    held_out: Annotated[
        float, Option(metavar="SHARE", min=0, max=0.5, help="Topics set aside for calibration.")
    ] = 0.12,
    calibrate_on: Annotated[
        Path | None, Option(metavar="DATA", help="Calibrate on this instead. A KPA-2021 folder gives its dev split.")
    ] = None,
    seed: options.Seed = 0,
    quiet: options.Quiet = False,
) -> None:
    """Train a matcher on labelled pairs, for use with --model.

    \b
    argora train matcher my-pairs.csv --out my-model
    argora train matcher argkp --start base --epochs 2 --out from-scratch
    """
    check_extra("train", "torch", "transformers", "peft")
    if start and "base" in start and len(start) > 1:
        raise ArgoraError("`--start base` cannot be averaged with other models.")
    check_destination(out)

    from argora._models.matcher import load_matcher
    from argora._reading.labelled import read_labelled

    sources = {
        str(path) if len({p.name for p in data}) < len(data) else path.name: read_labelled([path], split=split)
        for path in data
    }
    calibration = read_labelled([calibrate_on], split="dev") if calibrate_on else None
    starts = [load_matcher(folder) for folder in start if folder != "base"] if start else [load_matcher(None)]

    from argora._training.matcher.recipe import Recipe
    from argora._training.matcher.train import train_matcher

    recipe = Recipe(
        epochs=epochs, learning_rate=learning_rate, anchor=anchor, restore=restore, held_out=held_out, seed=seed
    )
    with showing_progress(quiet=quiet) as progress:
        train_matcher(sources, calibration, starts, recipe, out, progress)
    print(f"Model: {out}\nCard: {out / 'MODEL_CARD.md'}")
