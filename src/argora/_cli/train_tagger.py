"""argora train tagger"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.terminal import print_figures, showing_progress

_TRIALS_SHOWN = 10


def tagger(
    corpus: options.Corpus,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the model. The same command resumes there.")],
    network: Annotated[
        Literal["bilstm", "encoder"],
        Option(help="The paper's attention BiLSTM, or the stronger hub encoder, which also learns relations."),
    ] = "bilstm",
    task: Annotated[
        Literal["claim", "claim-premise", "own"] | None,
        Option(help="What to tag. Default: claim-premise if the corpus has no other labels, else its own."),
    ] = None,
    label: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Rename a label, or drop it with OLD=O. Repeatable.")
    ] = None,
    sequences: Annotated[Literal["lines", "sentences"], Option(help="What the network reads at once.")] = "lines",
    search: Annotated[
        int | None, Option(metavar="N", min=1, help="Try N settings at random, but for those given, and keep the best.")
    ] = None,
    leave_one_out: Annotated[bool, Option("--leave-one-out", help="Cross-validate, testing on each document.")] = False,
    fold: Annotated[int | None, Option(metavar="N", min=1, help="Use only this fold of --leave-one-out.")] = None,
    attention: Annotated[Literal["none", "word", "context"] | None, Option(help="Default: word.")] = None,
    activation: Annotated[Literal["linear", "sigmoid", "tanh"] | None, Option(help="Default: sigmoid.")] = None,
    output: Annotated[Literal["softmax", "crf"] | None, Option(help="The last layer. Default: crf.")] = None,
    characters: Annotated[Literal["none", "cnn", "lstm"] | None, Option(help="Default: cnn.")] = None,
    character_width: Annotated[int | None, Option(metavar="N", min=1, max=512, help="Default: 32.")] = None,
    lstm_units: Annotated[
        int | None, Option(metavar="N", min=1, max=2048, help="Of each LSTM. Default: 50; encoder 128.")
    ] = None,
    rank: Annotated[
        int | None, Option(metavar="N", min=1, max=384, help="Of the encoder's adapter. Default: 32.")
    ] = None,
    start: Annotated[
        str | None, Option(metavar="default|DIR", help="Go on from this encoder tagger, not from the plain encoder.")
    ] = None,
    context_length: Annotated[
        int | None, Option(metavar="N", min=4, max=2048, help="Longer sequences go through windows. Default: 200.")
    ] = None,
    vectors: Annotated[
        Path | None, Option(metavar="FILE", help="GloVe, word2vec or fastText text. Default: from the hub encoder.")
    ] = None,
    dropout: Annotated[float | None, Option(metavar="P", min=0, max=0.95, help="Default: 0.3; encoder 0.2.")] = None,
    batch_size: Annotated[
        int | None, Option(metavar="N", min=1, help="Default: 16 sequences; encoder 500 words.")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(metavar="RATE", min=0, max=1, help="Default: 0.005; encoder 0.001.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", min=1, help="Default: at most 50; encoder 8.")] = None,
    patience: Annotated[
        int | None, Option(metavar="N", min=1, help="Stop after N epochs without a better dev F1. Default: 10.")
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Train a tagger to mark claims and premises, or your own labels.

    Files or subfolders named train, dev and test fix the split. Otherwise it is drawn by document. To share a search
    or a cross-validation among workers, run the same command several times at once. The corpus public:NAME is
    fetched as `argora data` would.

    \b
    argora train tagger corpus --out my-tagger
    argora train tagger corpus --network encoder --out my-tagger
    argora train tagger public:essays --network encoder --task own --epochs 6 --out essay-tagger
    argora train tagger corpus --search 20 --out my-tagger
    argora train tagger corpus --task claim --attention none --leave-one-out --out folds
    """
    from argora._api.training import train_tagger

    given: dict[str, Any] = {
        "attention": attention,
        "activation": activation,
        "output": output,
        "characters": characters,
    }
    given |= {"character_width": character_width, "lstm_units": lstm_units, "context_length": context_length}
    given |= {"rank": rank, "dropout": dropout, "batch_size": batch_size, "learning_rate": learning_rate}
    given |= {"epochs": epochs, "patience": patience, "network": network, "task": task, "sequences": sequences}
    given |= {"search": search, "leave_one_out": leave_one_out, "fold": fold, "start": start, "vectors": vectors}
    check_destination(out)
    with showing_progress(quiet=quiet) as progress:
        record = train_tagger(corpus, out, labels=_renamed(label or []), seed=seed, progress=progress, **given)
    if as_json:
        print(json.dumps(record, indent=2))
    else:
        _print_record(record, out)


def _renamed(pairs: list[str]) -> dict[str, str]:
    split = [tuple(part.strip() for part in pair.split("=")) for pair in pairs]
    for pair, parts in zip(pairs, split, strict=True):
        if len(parts) != 2 or not all(parts):
            raise ArgoraError(f"--label {pair} is not of the form OLD=NEW, such as Evidence=premise.")
    return {parts[0]: parts[1] for parts in split}


def _print_record(record: dict[str, Any], out: Path) -> None:
    from argora._evaluation.tagger import MEANINGS, columns_of

    if "folds" in record:
        print(f"Tested on each of {len(record['folds'])} documents in turn:")
        mean, deviation = record["mean"], record["deviation"]
        print_figures(MEANINGS, {"Mean": mean["model"], "Deviation": deviation["model"], "Majority": mean["majority"]})
        print(f"Each fold's figures: {out / 'folds.json'}")
        return
    for trial in record.get("trials", [])[:_TRIALS_SHOWN]:
        settings = f"{trial['units']} units, {trial['output']}, characters {trial['characters']}"
        print(f"Trial {trial['trial']:<3} dev F1 {trial['dev']['weighted_f1']:.3f}  {trial['variant']:18} {settings}")
    print(f"{record['variant']}, epoch {record['best_epoch']} of {len(record['losses'])}:")
    print_figures(MEANINGS, columns_of(record["figures"]))
    print(f"Model: {out}\nCard: {out / 'MODEL_CARD.md'}")
