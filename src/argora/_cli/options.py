"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


class Method(StrEnum):
    tokens = "tokens"
    loo = "loo"
    lime = "lime"
    shapley = "shapley"


Model = Annotated[
    str | None, Option(metavar="NAME|DIR", help="default, multilingual, fast, or a folder from `argora train matcher`.")
]
Strictness = Annotated[
    float | None,
    Option(
        metavar="P",
        help="The lowest probability that counts as a match, from 0.1 to 1. Higher gives fewer, surer matches. "
        "Default: the model's own, at which missed and false matches balance.",
    ),
]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Do the heavy work on this Ray cluster: HOST:PORT, or auto.")
]
Cache = Annotated[bool, Option(help="Keep the texts' vectors on disk, so that the next run need not make them again.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Also write an HTML page.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same result.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]
LABELLED_DATA = "Tables with text, key_point and label columns, KPA-2021 folders, or topics in JSON Lines."
LabelledData = Annotated[list[Path], Argument(metavar="DATA...", help=LABELLED_DATA)]
Corpus = Annotated[
    list[Path],
    Argument(metavar="CORPUS...", help="Folders of brat files (.txt and .ann), CoNLL files, or public:NAME."),
]
TaggerSplit = Annotated[
    Literal["test", "dev", "train", "all"],
    Option(help="Which documents. `test` is all that the model has neither trained nor stopped on."),
]
TaggerModel = Annotated[str | None, Option(metavar="NAME|DIR", help="default, or a folder from `argora train tagger`.")]
IdColumn = Annotated[
    str | None,
    Option(
        "--id",
        metavar="COLUMN",
        help="Each row's id. Default: a column such as id or response_id, else the row's number.",
    ),
]
DocumentColumn = Annotated[
    str | None, Option("--text", metavar="COLUMN", help="A table's documents. Default: the one column of prose.")
]
Topic = Annotated[str | None, Option(metavar="TEXT", help="The question or proposition that was put.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of an XLSX input.")]
Run = Annotated[Path, Argument(metavar="RUN", help="A folder that `argora summarize` wrote.")]
Redact = Annotated[bool, Option("--redact", help="Mask e-mail addresses, phone numbers and the like. Not names.")]
MinGroup = Annotated[int, Option(metavar="N", min=0, help="Hide the figures and names of groups with fewer people.")]
