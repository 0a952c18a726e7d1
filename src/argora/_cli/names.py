"""argora names"""

from pathlib import Path
from typing import Annotated

from typer import Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.terminal import showing_progress


def names(
    run: options.Run,
    out: Annotated[Path, Option(metavar="FILE", help="A CSV file to write.")],
    quiet: options.Quiet = False,
) -> None:
    """List the people's names that --redact would mask, to check and correct.

    \b
    argora names results --out names.csv
    argora recount results --redact --names names.csv --out public
    """
    if out.exists():
        raise ArgoraError(f"{out} exists, and may hold your corrections. Give another --out.")

    from argora._api.summary import Summary
    from argora._inputs.name_lists import names_bytes
    from argora._storage import write_bytes

    with showing_progress(quiet=quiet) as progress:
        found = Summary.load(run).names(progress)
    write_bytes(out, names_bytes(found))
    print(f"Names found: {len(found):,}. In {out}, put “no” beside any that is none, and add those that are missing.")
