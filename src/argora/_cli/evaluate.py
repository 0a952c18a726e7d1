"""argora evaluate"""

import json
from typing import Annotated

from typer import Option

from argora._cli import options
from argora._cli.terminal import print_figures, printable, showing_progress


def matcher(
    data: options.LabelledData,
    split: Annotated[str, Option(metavar="NAME", help="Which files of a KPA-2021 folder.")] = "dev",
    strictness: options.Strictness = None,
    model: options.Model = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Measure ranking, counts, sides and discovery against labelled pairs.

    \b
    argora evaluate matcher public:argkp2021 --split dev
    argora evaluate matcher my-pairs.csv --model my-model --json
    """
    from argora._api.evaluating import evaluate_matcher
    from argora._evaluation.matcher import MEANINGS

    with showing_progress(quiet=quiet) as progress:
        found = evaluate_matcher(data, split=split, strictness=strictness, model=model, progress=progress)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    print(f"Model {found['model']} at strictness {found['strictness']:g}. Topics: {found['topics']:,}.")
    for name in filter(MEANINGS.__contains__, found):
        print(f"{MEANINGS[name]:50} {'n/a' if found[name] is None else format(found[name], '.3f'):>7}")


def tagger(
    corpus: options.Corpus,
    model: options.TaggerModel = None,
    split: options.TaggerSplit = "test",
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Measure token and span F1 against annotated documents, beside the majority baseline.

    \b
    argora evaluate tagger corpus --model my-tagger
    argora evaluate tagger other.conll --model my-tagger --json
    """
    from argora._api.evaluating import evaluate_tagger
    from argora._evaluation.tagger import MEANINGS

    with showing_progress(quiet=quiet) as progress:
        found = evaluate_tagger(corpus, model=model, split=split, progress=progress)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    print(printable(f"Model {found['model']} ({found['variant']}), labels {', '.join(found['labels'])}."))
    print(f"Split: {split}. Documents: {found['documents']:,}. Tokens: {found['tokens']:,}.")
    print_figures(MEANINGS, {"Model": found, "Majority": found["majority"]})
