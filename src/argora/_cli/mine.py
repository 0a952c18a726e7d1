"""argora mine"""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.terminal import print_sources, print_warnings, printable, showing_progress

_WIDEST = 110


class Format(StrEnum):
    html = "html"
    docx = "docx"
    csv = "csv"
    brat = "brat"
    conll = "conll"
    xaif = "xaif"


def mine(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="Documents, folders or ZIP files of them, or tables. - is stdin."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the page and the results.")],
    text: options.DocumentColumn = None,
    id_: options.IdColumn = None,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    no_header: options.NoHeader = False,
    encoding: options.Encoding = None,
    formats: Annotated[
        list[Format] | None, Option("--format", help="What to write besides arguments.jsonl. Repeatable. Default: all.")
    ] = None,
    model: options.TaggerModel = None,
    ray: options.Ray = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Find the claims and premises in documents, and which supports or attacks which.

    \b
    argora mine judgment.pdf --out mined
    argora mine submissions --out mined
    argora mine comments.csv --text comment --format html --out mined
    """
    check_destination(out, inputs)

    from argora._api.mining import arguments_of
    from argora._inputs.paths import read_inputs
    from argora._inputs.reading_log import reading_log
    from argora._inputs.tables.answers import Columns
    from argora._storage.results import check_replaceable

    owned = [(out / name).resolve() for name in check_replaceable(out, "mine", ["arguments.jsonl", "mining.json"])]
    for path in (path for path in inputs if not out.resolve().is_relative_to(path.resolve())):
        if any(file.is_relative_to(path.resolve()) for file in owned):
            raise ArgoraError(f"The results would replace the input {path}. Give another --out folder.")
    with showing_progress(quiet=quiet) as progress:
        columns = Columns(texts=(text,) if text else (), id=id_)
        how = options.file_options(sheet, header_row, no_header, encoding)
        with reading_log() as log:
            rows = read_inputs(inputs, columns, how, by_line=False, progress=progress)
        found = arguments_of(rows, log, model=model, ray=ray, progress=progress)
        found.save(out, formats or None)
    print_warnings(found.warnings)
    overview = found.to_dict()
    if as_json:
        print(json.dumps(overview, indent=2))
        return
    for line in repr(found).splitlines() if len(rows) == 1 else ():
        print(printable(line if len(line) <= _WIDEST else line[: _WIDEST - 1] + "…"))
    counts = [f"Documents: {len(rows):,}" + f" ({overview['excluded']:,} left out)" * bool(overview["excluded"])]
    for kind in ("components", "relations"):
        counts.append(f"{kind.capitalize()}: {', '.join(f'{n:,} {name}' for name, n in overview[kind].items()) or 0}")
    print_sources(found.sources)
    print(printable(". ".join(counts)) + ".")
    print(f"Page: {out / 'arguments.html'}" if Format.html in (formats or Format) else f"Results: {out}")
