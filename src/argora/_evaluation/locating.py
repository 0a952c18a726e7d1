"""A path of the form public:NAME stands for a data set that `argora data` knows."""

import logging
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from argora._errors import ArgoraError
from argora._evaluation.public_data import fetch, public_sets
from argora._progress import Progress
from argora._storage.cache import cache_folder

_log = logging.getLogger(__name__)

PUBLIC = "public:"


def located(data: str | PathLike[str] | Iterable[str | PathLike[str]], progress: Progress) -> list[Path]:
    """Each path itself, or the public set, fetched into the cache."""
    paths = list(map(Path, [data] if isinstance(data, str | PathLike) else data))
    return [_fetched(str(p).removeprefix(PUBLIC), progress) if str(p).startswith(PUBLIC) else p for p in paths]


def _fetched(name: str, progress: Progress) -> Path:
    if name not in public_sets():
        raise ArgoraError(f"There is no public data set {name!r}. There are: {', '.join(public_sets())}.")
    data = public_sets()[name]
    _log.info("%s: %s. Licence: %s", name, data.credit, data.licence)
    return fetch(data, cache_folder() / "data" / name, None, progress)
