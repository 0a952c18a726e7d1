"""argora train matcher"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.public import PUBLIC, located
from argora._cli.terminal import print_figures, showing_progress
from argora._errors import check_extra

_BENCHMARK = Path(f"{PUBLIC}argkp2021")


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
    check_extra("train", "torch", "transformers", "peft", "pydantic", "sentence_transformers")

    from argora._models.hub import TORCH_REPOSITORY
    from argora._models.matcher import load_matcher
    from argora._reading.labelled import read_labelled
    from argora._reading.similarities import read_argq, read_sts
    from argora._training.matcher.options import with_options
    from argora._training.matcher.recipe import read_recipe
    from argora._training.matcher.stages import Unsupervised

    if start and (encoder or ("base" in start and len(start) > 1)):
        raise ArgoraError("A matcher to go on from cannot be combined with `--start base` or --encoder.")
    if not data and recipe == "argora" and not (start or encoder or show_recipe):
        raise ArgoraError("Give labelled data to train on, or a paper's --recipe to train on ArgKP-2021.")
    if not data and held_out is None and not show_recipe:
        calibrate_on = calibrate_on or _BENCHMARK
    held_out = 0.0 if calibrate_on and held_out is None else held_out
    plan = read_recipe(recipe)
    encoder, start = (plan.encoder or TORCH_REPOSITORY, None) if start == ["base"] else (encoder, start)
    plan = with_options(
        plan,
        {"encoder": encoder, "held_out": held_out, "seed": seed},
        {"epochs": epochs, "learning_rate": learning_rate, "rank": rank, "anchor": anchor, "restore": restore},
        adapt=adapt,
        auxiliary=[name for name, path in (("sts", sts), ("argq", argq)) if path],
        features=features,
    )
    if show_recipe:
        print(plan.to_toml(), end="")
        return
    if (texts or text) and not (texts and any(isinstance(stage, Unsupervised) for stage in plan.stages)):
        raise ArgoraError("--texts is read only by an unsupervised stage, and --text only with --texts. Add --adapt.")
    check_destination(out := out or Path(f"{Path(recipe).stem}-matcher"))
    starts = [load_matcher(folder) for folder in start or ()] or ([] if plan.encoder else [load_matcher(None)])
    paths = [located(path, quiet=quiet) for path in data or [_BENCHMARK]]
    sources = {
        str(path) if len({p.name for p in paths}) < len(paths) else path.name: read_labelled([path], split=split)
        for path in paths
    }
    others = (
        read_labelled([located(calibrate_on, quiet=quiet)], split="dev") if calibrate_on else None,
        _sentences(texts, text or ()) if texts else (),
        read_sts(located(sts, quiet=quiet)) if sts else (),
        read_argq(located(argq, quiet=quiet)) if argq else (),
    )

    from argora._evaluation.matcher import MEANINGS
    from argora._training.matcher.planning import Data
    from argora._training.matcher.train import train_matcher

    with showing_progress(quiet=quiet) as progress:
        plan = plan.model_copy(update={"encoder": None}) if starts else plan
        record = train_matcher(Data(sources, *others), starts, plan, out, progress)
    if as_json:
        print(json.dumps(record, indent=2))
        return
    if figures := {name: value for name, value in record["held_out_figures"].items() if value is not None}:
        print_figures(MEANINGS, {"Held out": figures})
    print(f"Model: {out}\nCard: {out / 'MODEL_CARD.md'}")


def _sentences(paths: Sequence[Path], columns: Sequence[str]) -> list[str]:
    from argora._reading.inputs import read_inputs
    from argora._reading.table_rows import Columns
    from argora._text.non_answers import is_non_answer
    from argora._text.passages import passages

    texts = [
        row.text for row in read_inputs(paths, Columns(texts=columns), by_line=True) if not is_non_answer(row.text)
    ]
    sentences = [text[start:end] for text in texts for start, end, is_part in passages(text) if not is_part]
    if not sentences:
        raise ArgoraError("--texts holds no sentences.")
    return sentences
