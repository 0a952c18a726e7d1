"""argora evaluate"""

import json
from typing import Annotated

from typer import Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.public import located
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
    from argora._evaluation.matcher import MEANINGS, evaluate_matcher
    from argora._keypoints.counting import check_strictness
    from argora._models.matcher import load_matcher
    from argora._reading.labelled import read_labelled

    paths = [located(path, quiet=quiet) for path in data]
    topics = [topic for topic in read_labelled(paths, split=split) if topic.points]
    if not any(answer.labels for topic in topics for answer in topic.answers):
        raise ArgoraError("The data holds no labelled pairs.")
    loaded = load_matcher(model)
    strictness = check_strictness(loaded.calibration.strictness if strictness is None else strictness)
    with showing_progress(quiet=quiet) as progress:
        figures = evaluate_matcher(loaded, topics, strictness, progress)
    if as_json:
        print(
            json.dumps(
                {"format": 1, "model": loaded.name, "model_digest": loaded.digest, "strictness": strictness, **figures},
                indent=2,
            )
        )
        return
    print(f"Model {loaded.name} at strictness {strictness:g}. Topics: {len(topics):,}.")
    for name, figure in figures.items():
        print(f"{MEANINGS[name]:50} {'n/a' if figure is None else format(figure, '.3f'):>7}")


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
    from argora._evaluation.tagger import MEANINGS, evaluate_tagger
    from argora._mining.sequences import sequences_for
    from argora._models.taggers import load_tagger
    from argora._reading.corpora import read_corpus

    loaded = load_tagger(model)
    sequences = sequences_for(loaded, read_corpus([located(path, quiet=quiet) for path in corpus]).documents, split)
    with showing_progress(quiet=quiet) as progress:
        figures = evaluate_tagger(loaded, sequences, progress)
    sizes = {"documents": len({s.document.id for s in sequences}), "tokens": sum(len(s.words) for s in sequences)}
    if as_json:
        about = {"format": 1, "model": loaded.name, "model_digest": loaded.digest, "split": split, **sizes}
        print(json.dumps({**about, **figures["model"], "majority": figures["majority"]}, indent=2))
        return
    print(printable(f"Model {loaded.name} ({loaded.architecture.variant}), labels {', '.join(loaded.labels)}."))
    print(f"Split: {split}. Documents: {sizes['documents']:,}. Tokens: {sizes['tokens']:,}.")
    print_figures(MEANINGS, {"Model": figures["model"], "Majority": figures["majority"]})
