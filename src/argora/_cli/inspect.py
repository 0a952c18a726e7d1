"""argora inspect"""

from pathlib import Path
from typing import Annotated

from typer import Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.terminal import showing_progress


def inspect(
    corpus: options.Corpus,
    model: Annotated[
        list[str],
        Option(metavar="NAME|DIR", help="default, or a folder from `argora train tagger`. Repeat it to compare."),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The HTML page to write.")],
    split: options.TaggerSplit = "test",
    cues: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the cue words as a Markdown table, for a guideline.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Show a tagger's attention: shaded text with its errors, cue words, and how the variants compare.

    \b
    argora inspect corpus --model my-tagger --out attention.html
    argora inspect corpus --model word --model context --cues cues.md --out attention.html
    """
    from argora._evaluation.inspection import inspect as gather
    from argora._evaluation.locating import located
    from argora._inputs.corpora.reader import read_corpus
    from argora._reporting.attention import attention_page, cue_table
    from argora._reporting.pages import write_page
    from argora._storage import write_text
    from argora._storage.results import check_own_file

    if out.suffix.lower() not in (".html", ".htm") or (cues and cues.suffix.lower() != ".md"):
        raise ArgoraError("--out takes a name that ends in .html, and --cues one that ends in .md.")
    with showing_progress(quiet=quiet) as progress:
        documents = read_corpus(located(corpus, progress)).documents
        inspection = gather(model, documents, split, progress)
    if cues:
        table = cue_table(inspection)
        check_own_file(cues, lambda opening: opening[:12] == table[:12])
        write_text(cues, table)
        print(f"Cue words: {cues}")
    write_page(out, attention_page(inspection))
    print(f"Page: {out}")
