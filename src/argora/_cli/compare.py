"""argora compare"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.overview import print_summary


def compare(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Runs on one code frame, the earliest first.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the report and the results.")],
    name: Annotated[
        list[str] | None, Option(metavar="TEXT", help="What to call each run. Repeat it. Default: its folder's name.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show what changed between runs that share a code frame.

    \b
    argora compare results-2023 results-2024 --name 2023 --name 2024 --out change
    """
    if name and not len(name) == len(set(name)) == len(runs):
        raise ArgoraError(f"Give each of the {len(runs)} runs a --name of its own, or none.")
    if out.resolve() in map(Path.resolve, runs):
        raise ArgoraError(f"The comparison would replace the run {out}. Give another --out folder.")
    check_destination(out)

    from argora._api import comparing

    summary = comparing.compare(dict(zip(name, runs, strict=True)) if name else runs)
    summary.save(out)
    print_summary(summary, out, as_json=as_json)
