"""argora data"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.terminal import showing_progress


def data(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="The set to fetch. Default: list them.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to save it. Default: a folder named NAME.")] = None,
    source: Annotated[
        str | None,
        Option("--from", metavar="FOLDER|URL", help="A copy or mirror of its repository, in place of GitHub."),
    ] = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """List the public data sets with licence and credit, or fetch one from a pinned commit and check it.

    \b
    argora data
    argora data echr --out data/echr
    argora data essays --from acl2017-neural_end2end_am --out data/essays
    """
    from argora._evaluation.public_data import fetch, public_sets

    known = public_sets()
    if name and name not in known:
        raise ArgoraError(f"There is no data set {name!r}. There are: {', '.join(known)}.")
    if not name and (out or source):
        raise ArgoraError(f"Name the data set to fetch: {', '.join(known)}.")
    ready = None
    if name:
        check_destination(out := out or Path(name))
        with showing_progress(quiet=quiet) as progress:
            ready = str(fetch(known[name], out, source, progress))
    shown = [known[name]] if name else list(known.values())
    if as_json:
        print(json.dumps({"format": 1, "sets": list(map(asdict, shown)), "folder": ready}, indent=2))
        return
    for one in shown:
        print(f"{one.name}: {one.about}\n  Credit:  {one.credit}\n  Licence: {one.licence}")
        print(f"  Source:  github.com/{one.repository}, commit {one.commit[:7]}\n")
    if ready:
        print(f"Ready: {ready}")
