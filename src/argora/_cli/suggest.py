"""argora suggest"""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_empty
from argora._cli.terminal import printable, showing_progress

_SHOWN = 10


def suggest(
    texts: Annotated[
        list[Path], Argument(metavar="TEXTS...", help="Unlabelled documents, folders of them, or tables.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the passages, as pre-annotated brat files.")],
    text: options.DocumentColumn = None,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    no_header: options.NoHeader = False,
    encoding: options.Encoding = None,
    model: options.TaggerModel = None,
    method: Annotated[
        Literal["uncertainty", "attention", "random"],
        Option(help="First those that the model doubts, or those that lack its high-attention words."),
    ] = "uncertainty",
    count: Annotated[int, Option(metavar="N", min=1, help="How many passages to export.")] = 50,
    annotated: Annotated[
        list[Path] | None, Option(metavar="CORPUS", help="Skip the passages of this corpus, such as an earlier round.")
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Choose the passages to annotate next, and mark them with the tagger's guesses.

    Documents that have annotations, or that the model was trained on, are skipped.

    \b
    argora suggest unlabelled --model my-tagger --out round-1
    argora suggest unlabelled --model my-tagger --method attention --annotated round-1 --out round-2
    """
    from argora._inputs.corpora.reader import read_corpus
    from argora._inputs.paths import read_unannotated
    from argora._mining.sequences import sequences_of
    from argora._mining.suggesting import export, suggestions
    from argora._models.taggers.loading import load_tagger

    check_empty(out)
    tagger = load_tagger(model)
    seen = {digest for digests in tagger.seen.values() for digest in digests}
    read = read_unannotated(texts, text, options.file_options(sheet, header_row, no_header, encoding))
    unlabelled = [document for document in read if document.digest not in seen]
    done = sequences_of(read_corpus(annotated or []).documents, tagger.task)
    with showing_progress(quiet=quiet) as progress:
        pool = sequences_of(unlabelled, tagger.task)
        ranked = suggestions(tagger, pool, method, annotated=done, seed=seed, progress=progress)
    if not ranked:
        raise ArgoraError("No passage is left to suggest: these texts are blank, annotated, or known to the model.")
    listing = export(ranked[:count], tagger, method, out)
    if as_json:
        print(json.dumps(listing, indent=2))
        return
    for passage in listing["passages"][:_SHOWN]:
        print(printable(f"{passage['score']:.3f}  {passage['document'][-30:]}: {passage['text'][:70]}"))
    print(f"Passages: {len(listing['passages']):,} of {len(ranked):,}.\nFor brat: {out}")
