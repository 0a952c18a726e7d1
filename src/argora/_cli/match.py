"""argora match"""

import json
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.terminal import showing_progress

_SCORES = re.compile(r'\s*\{\s*(?:\}|".*"\s*:\s*\{\s*(?:\}|".*"\s*:\s*\d))')


def match(
    arguments: Annotated[Path, Argument(help="A table with arg_id and argument, and optionally topic and stance.")],
    key_points: Annotated[Path, Argument(help="A table with key_point_id and key_point, and optionally the same.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write the JSON. Default: stdout.")] = None,
    topic: Annotated[str | None, Option(metavar="TEXT", help="The topic of arguments that name none.")] = None,
    topic_kind: options.TopicKind = None,
    text: Annotated[
        str | None, Option(metavar="COLUMN", help="The arguments, if their column has another name.")
    ] = None,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    no_header: options.NoHeader = False,
    encoding: options.Encoding = None,
    model: options.Model = None,
    cache: options.Cache = None,
    ray: options.Ray = None,
    quiet: options.Quiet = False,
) -> None:
    """Score every argument against the key points of its topic and stance, in the KPA-2021 format.

    With stances, each score borrows from similar arguments, which ranks better. For counts, use `summarize`.

    \b
    argora match arguments_dev.csv key_points_dev.csv --out predictions.json
    """
    from argora._api.from_rows import match_rows
    from argora._inputs.key_points import read_key_points
    from argora._inputs.tables.answers import Columns, rows_from_table
    from argora._inputs.tables.table import read_table
    from argora._keypoints.topics import with_topics
    from argora._models.encoders.vector_cache import vector_cache
    from argora._storage import write_text
    from argora._storage.results import check_own_file

    if out:
        if out.resolve() in (arguments.resolve(), key_points.resolve()) or out.is_dir():
            raise ArgoraError(f"--out {out} is an input or a folder. Name a file, such as predictions.json.")
        check_destination(out.parent)
        check_own_file(out, _SCORES.match)
    table = read_table(arguments, options.file_options(sheet, header_row, no_header, encoding))
    columns = Columns(
        texts=[name] if (name := text or table.find("argument", "text")) else (),
        id=table.find("arg_id", "id"),
        topic=table.find("topic"),
        stance=table.find("stance"),
    )
    given = read_key_points(key_points)
    rows = with_topics(rows_from_table(table, columns), topic or given.question or "")
    with showing_progress(quiet=quiet) as progress, vector_cache(cache) as kept:
        scores = match_rows(rows, given, topic_kind, model=model, cache=kept, ray=ray, progress=progress, ranking=True)
    if out:
        write_text(out, json.dumps(scores, indent=1) + "\n")
        print(f"Scored {len(scores):,} arguments: {out}", file=sys.stderr)
    else:
        print(json.dumps(scores, indent=1))
