"""argora audit"""

from pathlib import Path
from typing import Annotated

from typer import Option

from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.overview import print_summary
from argora._cli.terminal import showing_progress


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
    teach: Annotated[
        bool, Option(help="With --filled, also learn from the labels, for which the answers are scored again.")
    ] = True,
    model: Annotated[str | None, Option(metavar="DIR", help="The run's model, if it is not a bundled one.")] = None,
    show_contacts: options.ShowContacts = False,
    show_ids: options.ShowIds = False,
    as_json: options.Json = False,
) -> None:
    """Write a random sample to label. Read back, it gives shares and intervals that allow for the model's errors.

    \b
    argora audit results --size 300
    argora audit results --filled results/audit.xlsx
    """
    from argora._api import auditing
    from argora._storage import json_bytes

    if filled:
        with showing_progress(quiet=as_json) as progress:
            summary = auditing.audit(run, filled, teach=teach, model=model, progress=progress)
        check_destination(out or run)
        summary.save(out or run, show_contacts=show_contacts, show_ids=show_ids)
        print_summary(summary, out or run, as_json=as_json)
        return
    n_people = auditing.audit_sheet(run, sheet := out or run / "audit.xlsx", size=size)
    if as_json:
        print(json_bytes({"format": 1, "sheet": str(sheet), "people": n_people}, indent=2).decode(), end="")
    else:
        print(f"People to label: {n_people:,}.\nSheet: {sheet}\nThen run: argora audit {run} --filled {sheet}")
