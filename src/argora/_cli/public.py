"""A path of the form public:NAME stands for a data set that `argora data` knows."""

import sys
from pathlib import Path

from argora import ArgoraError
from argora._cli.terminal import showing_progress

PUBLIC = "public:"


def located(path: Path, *, quiet: bool) -> Path:
    """The path itself, or the public set, fetched into the cache."""
    if not str(path).startswith(PUBLIC):
        return path

    from argora._evaluation.public_data import fetch, public_sets
    from argora._storage.cache import cache_folder

    if (name := str(path).removeprefix(PUBLIC)) not in public_sets():
        raise ArgoraError(f"There is no public data set {name!r}. There are: {', '.join(public_sets())}.")
    data = public_sets()[name]
    print(f"{name}: {data.credit}. Licence: {data.licence}", file=sys.stderr)
    with showing_progress(quiet=quiet) as progress:
        return fetch(data, cache_folder() / "data" / name, None, progress)
