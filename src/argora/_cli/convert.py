"""argora convert"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_empty
from argora._cli.terminal import showing_progress


def convert(
    corpus: options.Corpus,
    out: Annotated[Path, Option(metavar="PATH", help="A file that ends in .conll, or a new folder for brat files.")],
) -> None:
    """Write annotated documents as brat or CoNLL.

    \b
    argora convert brat-folder --out corpus.conll
    argora convert corpus.conll --out brat-folder
    """
    from argora._evaluation.locating import located
    from argora._inputs.corpora.brat import write_brat
    from argora._inputs.corpora.conll import write_conll
    from argora._inputs.corpora.reader import read_corpus

    with showing_progress(quiet=False) as progress:
        documents, parts, _ = read_corpus(located(corpus, progress))
    if out.suffix.lower() != ".conll":
        check_empty(out)
        write_brat([replace(d, id=_within(parts.get(d.id), d.id)) for d in documents], out)
    elif parts:
        raise ArgoraError("One CoNLL file would lose the split. Convert each of train, dev and test to its own file.")
    elif out.exists():
        raise ArgoraError(f"{out} exists already. Give another --out.")
    else:
        write_conll(documents, out)
    spans, relations = (sum(len(getattr(d, part)) for d in documents) for part in ("spans", "relations"))
    print(f"Documents: {len(documents):,}. Spans: {spans:,}. Relations: {relations:,}.\nWritten: {out}")


def _within(part: str | None, id_: str) -> str:
    return f"{part}/{id_.removeprefix(f'{part}/')}" if part else id_
