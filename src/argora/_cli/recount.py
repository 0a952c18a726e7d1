"""argora recount"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.overview import print_summary


def recount(
    run: Annotated[Path, Argument(metavar="RUN", help="A folder that `argora summarize` wrote.")],
    strictness: Annotated[float, Option(metavar="P", help="The lowest probability that counts, from 0.1 to 1.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write. Default: RUN itself.")] = None,
    as_json: options.Json = False,
) -> None:
    """Count a saved run again at another strictness, without the model.

    \b
    argora recount results --strictness 0.6 --out results-strict
    """
    from argora._api.summary import Summary

    summary = Summary.load(run).recount(strictness)
    check_destination(out or run)
    summary.save(out or run)
    print_summary(summary, out or run, as_json=as_json)
