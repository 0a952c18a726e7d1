"""argora export"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from argora._cli import options


def export(
    run: options.Run,
    out: Annotated[Path, Option(metavar="FILE", help="Its ending says what to write.")],
    chart: Annotated[Literal["shares", "waves", "rating"], Option(help="Which chart, for .svg and .png.")] = "shares",
    replace: Annotated[bool, Option("--replace", help="Overwrite FILE if it exists.")] = False,
    show_contacts: options.ShowContacts = False,
) -> None:
    """Write a run for another program: Word, SPSS, NVivo, MAXQDA or ATLAS.ti, or a chart.

    \b
    argora export results --out report.docx      an editable report
    argora export results --out coded.sav        the coded rows, with labels
    argora export results --out project.qdpx     the answers with their coded passages
    argora export results --out codebook.qdc     the code frame alone
    argora export results --out change.svg --chart waves
    """
    from argora._api.summary import Summary

    Summary.load(run).export(out, chart=chart, replace=replace, show_contacts=show_contacts)
    print(f"Wrote {out}")
