"""argora summarize"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.overview import print_summary
from argora._cli.terminal import showing_progress


def summarize(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="INPUT...",
            help="CSV, TSV, XLSX, Parquet, JSON Lines or plain text (one answer a line); "
            "or DOCX, PDF or Markdown documents, or folders of them. - is stdin.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the report and the results.")],
    text: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN", help="The answers. Repeat it for several questions. Default: the one column of prose."
        ),
    ] = None,
    id_: options.IdColumn = None,
    author: Annotated[str | None, Option(metavar="COLUMN", help="Rows by one author count as one person.")] = None,
    group: Annotated[list[str] | None, Option(metavar="COLUMN", help="Give shares by this column. Repeatable.")] = None,
    topic: options.Topic = None,
    topic_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row's topic, if there are several.")
    ] = None,
    stance_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row's side: 1 or for, -1 or against.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="Each row's survey weight.")] = None,
    key_points: Annotated[
        Path | None, Option(metavar="FILE", help="Your own points: a table, one a line, or a run's summary.json.")
    ] = None,
    discover_more: Annotated[
        bool, Option("--discover-more", help="With --key-points, also discover points among what is left.")
    ] = False,
    decisions: Annotated[
        Path | None, Option(metavar="FILE", help="With --key-points, a reviewer's decisions from `argora serve`.")
    ] = None,
    sheet: options.Sheet = None,
    units: Annotated[
        Literal["sentences", "claims"],
        Option(help="With claims, a document or row counts only for the claims found in it, and a .txt file is one."),
    ] = "sentences",
    strictness: options.Strictness = None,
    redact: options.Redact = False,
    min_group: options.MinGroup = 0,
    model: options.Model = None,
    tagger: options.TaggerModel = None,
    cache: options.Cache = True,
    ray: options.Ray = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Find the key points in a file of answers, and count who makes each.

    \b
    argora summarize answers.csv --out results
    argora summarize survey.xlsx --text comment --group age --topic "What should change?" --out results
    argora summarize answers.csv --key-points my-points.txt --discover-more --out results
    argora summarize submissions --units claims --out results
    """
    if topic and topic_column:
        raise ArgoraError("Give either --topic or --topic-column, not both.")
    if decisions and not key_points:
        raise ArgoraError("Decisions are about key points. Give those too, with --key-points.")
    check_destination(out, inputs)

    from argora._api.run_folder import check_folder
    from argora._api.summarizing import summarize_rows
    from argora._keypoints.redacting import masked
    from argora._reading.decisions import with_decisions
    from argora._reading.inputs import read_inputs
    from argora._reading.key_points import read_key_points
    from argora._reading.responses import Columns

    check_folder(out)
    columns = Columns(
        texts=tuple(text or ()),
        id=id_,
        author=author,
        topic=topic_column,
        stance=stance_column,
        weight=weight,
        groups=tuple(group or ()),
    )
    points = read_key_points(key_points) if key_points else None
    title = topic or ", ".join(path.name for path in inputs if path.name != "-") or None
    with showing_progress(quiet=quiet) as progress:
        rows = read_inputs(inputs, columns, sheet=sheet, by_line=units == "sentences", progress=progress)
        if topic and topic.strip():
            rows = [row if row.topic else replace(row, topic=topic.strip()) for row in rows]
        if decisions:
            rows = with_decisions(rows, points or (), decisions, masked)
        summary = summarize_rows(
            rows,
            points,
            discover_more=discover_more,
            strictness=strictness,
            units=units,
            model=model,
            tagger=tagger,
            cache=cache,
            ray=ray,
            title=title,
            progress=progress,
        ).for_publishing(redact=redact, min_group=min_group)
        summary.save(out)
    print_summary(summary, out, as_json=as_json)
