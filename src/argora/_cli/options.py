"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from argora import ArgoraError

if TYPE_CHECKING:
    from argora._inputs.reading_log import FileOptions


class Method(StrEnum):
    tokens = "tokens"
    loo = "loo"
    lime = "lime"
    shapley = "shapley"


Model = Annotated[
    str | None,
    Option(
        metavar="NAME|DIR",
        help="default, multilingual, fast, or a folder from `argora train matcher`. "
        "If none is named, the answers' language chooses between the first two.",
    ),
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
Cache = Annotated[
    bool | None,
    Option(
        help="Keep the texts' vectors on disk for 30 days, so that the next run need not make them again, or write "
        "none. Default: keep them only until this run has ended well."
    ),
]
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
TopicKind = Annotated[
    Literal["question", "proposition"] | None,
    Option(help="Only under a proposition do answers and points take sides. Default: a guess from the topic's words."),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of an XLSX input.")]
HeaderRow = Annotated[
    int | None, Option(metavar="N", min=1, help="The row that has the columns' names. Default: it is found.")
]
NoHeader = Annotated[bool, Option("--no-header", help='The first row is an answer. Columns are "column 1" and so on.')]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of text files, such as utf-8 or cp1250. Default: it is recognised.")
]
ShowContacts = Annotated[bool, Option("--show-contacts", help="Leave contact details unmasked in the report.")]
ShowIds = Annotated[bool, Option("--show-ids", help="Give each quote's id, author and groups in the report.")]
Run = Annotated[Path, Argument(metavar="RUN", help="A folder that `argora summarize` wrote.")]
Redact = Annotated[bool, Option("--redact", help="Mask people's names, contact details and authors in every file.")]
Names = Annotated[
    Path | None, Option(metavar="FILE", help="With --redact, your corrections to the list that `argora names` wrote.")
]
FindNames = Annotated[bool, Option(help="With --redact, look for names with a model of 260 MB. That takes a while.")]
MinGroup = Annotated[int, Option(metavar="N", min=0, help="Hide the figures and names of groups with fewer people.")]


def file_options(sheet: str | None, header_row: int | None, no_header: bool, encoding: str | None) -> "FileOptions":
    from argora._inputs.reading_log import FileOptions

    if header_row and no_header:
        raise ArgoraError("Give either --header-row or --no-header, not both.")
    return FileOptions(sheet=sheet, header_row=0 if no_header else header_row, encoding=encoding)


def names_in(path: Path | None, redact: bool) -> dict[str, bool]:
    from argora._inputs.name_lists import read_names

    if path and not redact:
        raise ArgoraError("--names corrects the masks of --redact. Give that too.")
    return read_names(path) if path else {}
