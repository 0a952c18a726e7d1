"""argora train matcher"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.terminal import print_figures, showing_progress


def matcher(
    data: Annotated[
        list[Path] | None, Argument(metavar="[DATA]...", help=f"{options.LABELLED_DATA} Default: ArgKP-2021.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to write the model. The same command resumes there. Default: by the recipe."),
    ] = None,
    recipe: Annotated[
        str,
        Option(
            metavar="NAME|FILE",
            help="argora, snn, snn-in-order, tsdae-snn, snn-pos, alshomary, enigma, or a TOML file.",
        ),
    ] = "argora",
    show_recipe: Annotated[bool, Option("--show-recipe", help="Print the recipe to copy, and train nothing.")] = False,
    encoder: Annotated[
        str | None, Option(metavar="NAME|DIR", help="Start from this encoder, on the hub or in a folder.")
    ] = None,
    start: Annotated[
        list[str] | None,
        Option(metavar="NAME|DIR", help="Go on from this matcher, or `base` for none. Several are averaged."),
    ] = None,
    adapt: Annotated[
        Literal["tsdae", "mlm", "simcse", "contrastive-tension"] | None,
        Option(help="First adapt the encoder to texts without labels."),
    ] = None,
    texts: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Tables, documents or folders to adapt to. Default: the training data's texts."),
    ] = None,
    text: Annotated[list[str] | None, Option(metavar="COLUMN", help="A column of --texts to read. Repeatable.")] = None,
    sts: Annotated[Path | None, Option(metavar="FILE", help="First train on STS, such as public:stsb.")] = None,
    argq: Annotated[Path | None, Option(metavar="FILE", help="First train on ArgQ, such as public:argq30k.")] = None,
    features: Annotated[Literal["pos", "tfidf"] | None, Option(help="Join these features to the encoder's.")] = None,
    rank: Annotated[int | None, Option(metavar="N", min=1, help="Train only an adapter, of this rank.")] = None,
    split: Annotated[str, Option(metavar="NAME", help="Which files of a KPA-2021 folder.")] = "train",
    epochs: Annotated[
        int | None, Option(metavar="N", min=0, help="Passes over the labelled data. 0 only calibrates.")
    ] = None,
    learning_rate: Annotated[float | None, Option(metavar="RATE", help="The learning rate.")] = None,
    anchor: Annotated[float | None, Option(metavar="W", help="How hard to hold vectors where they start.")] = None,
    restore: Annotated[
        float | None, Option(metavar="SHARE", help="With --anchor, move open answers back to the base encoder.")
    ] = None,
    held_out: Annotated[float | None, Option(metavar="SHARE", help="Topics set aside for calibration.")] = None,
    calibrate_on: Annotated[
        Path | None, Option(metavar="DATA", help="Calibrate on this instead. A KPA-2021 folder gives its dev split.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", min=0, help="The same seed gives the same model.")] = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Train a matcher on labelled pairs, for use with --model. An option that is left out is the recipe's.

    \b
    argora train matcher my-pairs.csv --out my-model
    argora train matcher --recipe tsdae-snn
    argora train matcher my-pairs.csv --recipe snn --encoder intfloat/e5-small-v2 --adapt simcse --texts survey.csv
    argora train matcher --recipe snn-pos --show-recipe > my-recipe.toml
    """
    from argora._api import training
    from argora._evaluation.matcher import MEANINGS

    shaping: dict[str, Any] = {"recipe": recipe, "encoder": encoder, "start": start, "adapt": adapt, "sts": sts}
    shaping |= {"argq": argq, "features": features, "rank": rank, "epochs": epochs, "learning_rate": learning_rate}
    shaping |= {"anchor": anchor, "restore": restore, "held_out": held_out, "calibrate_on": calibrate_on, "seed": seed}
    if show_recipe:
        print(training.matcher_recipe(**shaping).to_toml(), end="")
        return
    check_destination(out := out or Path(f"{Path(recipe).stem}-matcher"))
    with showing_progress(quiet=quiet) as progress:
        record = training.train_matcher(data, out, texts=texts, text=text, split=split, progress=progress, **shaping)
    if as_json:
        print(json.dumps(record, indent=2))
        return
    if figures := {name: value for name, value in record["held_out_figures"].items() if value is not None}:
        print_figures(MEANINGS, {"Held out": figures})
    print(f"Model: {out}\nCard: {out / 'MODEL_CARD.md'}")
