"""argora audit"""

from pathlib import Path
from typing import Annotated

from typer import Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.overview import print_summary


def audit(
    run: options.Run,
    filled: Annotated[Path | None, Option(metavar="FILE", help="Read this sheet back, and correct the shares.")] = None,
    size: Annotated[
        int, Option(metavar="N", min=30, help="People to draw, among those who could make each point.")
    ] = 300,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="The sheet; default RUN/audit.xlsx. With --filled, the results; default RUN."),
    ] = None,
    show_contacts: options.ShowContacts = False,
    show_ids: options.ShowIds = False,
    as_json: options.Json = False,
) -> None:
    """Write a random sample to label. Read back, it gives shares and intervals that allow for the model's errors.

    \b
    argora audit results --size 300
    argora audit results --filled results/audit.xlsx
    """
    from argora._api.auditing import audited, sample_sheet
    from argora._api.summary import Summary
    from argora._storage import json_bytes, write_bytes

    summary = Summary.load(run)
    if filled:
        summary = audited(summary, filled)
        check_destination(out or run)
        summary.save(out or run, show_contacts=show_contacts, show_ids=show_ids)
        print_summary(summary, out or run, as_json=as_json)
        return
    sheet = out or run / "audit.xlsx"
    if sheet.suffix.lower() != ".xlsx":
        raise ArgoraError(f"The sheet is a workbook, so --out must end in .xlsx, not {sheet.name!r}.")
    if sheet.exists():
        raise ArgoraError(f"{sheet} exists, and may hold your labels. Read it with --filled, or give another --out.")
    content, n_people = sample_sheet(summary, size)
    write_bytes(sheet, content)
    if as_json:
        print(json_bytes({"format": 1, "sheet": str(sheet), "people": n_people}, indent=2).decode(), end="")
    else:
        print(f"People to label: {n_people:,}.\nSheet: {sheet}\nThen run: argora audit {run} --filled {sheet}")
