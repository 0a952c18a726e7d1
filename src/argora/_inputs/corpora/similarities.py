"""Read pairs of texts with a graded score: the STS benchmark and ArgQ-30k."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._inputs.files import load
from argora._inputs.tables.table import read_table

HELD_OUT_SUBJECTS = re.compile(
    r"uniform|affirmative|quota|positive discrim|\bguns?\b|handgun|firearm|bear arms|assault weapon|auster|deficit"
    r"|vaccin|immuni[sz]|social (media|network)|facebook|twitter|good for america|american dream",
    re.IGNORECASE,
)
"""The subjects of ArgKP's dev and test topics. Other public sets overlap them."""


class Similarity(NamedTuple):
    left: str
    right: str
    score: float
    """From 0 to 1."""


def read_sts(path: Path) -> list[Similarity]:
    """A CSV file of two sentences and a score from 0 to 5, with or without a header. A folder gives its train split."""
    path = path / "stsb-en-train.csv" if path.is_dir() else path
    try:
        rows = [(n, row) for n, row in enumerate(csv.reader(io.StringIO(load(path).text(), newline="")), 1) if any(row)]
    except csv.Error as error:
        raise ArgoraError(f"{path} is not a CSV file: {error}.") from error
    for number, row in rows:
        if len(row) != 3:
            raise ArgoraError(f"{path}, row {number}, needs two sentences and a score, separated by commas.")
    has_header = bool(rows) and not re.search(r"\d", rows[0][1][2])
    return [Similarity(a, b, _score(score, 5, f"{path}, row {n}")) for n, (a, b, score) in rows[has_header:]]


def read_argq(path: Path) -> list[Similarity]:
    """Each argument with its topic and its quality, without the published topics that ArgKP tests on."""
    table = read_table(path / "arg_quality_rank_30k.csv" if path.is_dir() else path)
    is_published = table.find("MACE-P")
    rows = zip(table.column("argument", "text"), table.column("topic"), table.column("WA", "quality"), strict=True)
    return [
        Similarity(argument, topic, _score(quality, 1, f"{table.source}, data row {number}"))
        for number, (argument, topic, quality) in enumerate(rows, start=1)
        if not (is_published and HELD_OUT_SUBJECTS.search(topic))
    ]


def _score(cell: str, highest: int, where: str) -> float:
    try:
        if 0 <= float(cell) <= highest:
            return float(cell) / highest
    except ValueError:
        pass
    raise ArgoraError(f"{where}: the score {cell!r} is not a number from 0 to {highest}.")
