"""argora summarize"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.overview import print_summary
from argora._cli.terminal import showing_progress
from argora._text.characters import valid_text
from argora._text.language import load_early


def summarize(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="INPUT...",
            help="Tables (CSV, Excel, JSON, Parquet, SPSS, Stata) or plain text (one answer a line); "
            "or documents, or folders or ZIP files of them. - is stdin.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the report and the results.")],
    text: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The answers. Repeat it for several questions. Default: the open questions."),
    ] = None,
    id_: options.IdColumn = None,
    author: Annotated[str | None, Option(metavar="COLUMN", help="Rows by one author count as one person.")] = None,
    group: Annotated[list[str] | None, Option(metavar="COLUMN", help="Give shares by this column. Repeatable.")] = None,
    topic: options.Topic = None,
    topic_kind: options.TopicKind = None,
    topic_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row's topic, if there are several.")
    ] = None,
    stance_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row's side: 1 or for, -1 or against.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="Each row's survey weight.")] = None,
    wave: Annotated[
        str | None, Option(metavar="COLUMN", help="Follow each share over this column's labels or dates.")
    ] = None,
    period: Annotated[
        Literal["month", "quarter", "year"] | None,
        Option(help="The waves of dates. Default: the shortest that gives 12 waves at most."),
    ] = None,
    rating: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row's rating. Shows which themes go with higher or lower ones.")
    ] = None,
    rating_scale: Annotated[
        tuple[float, float] | None,
        Option(metavar="LOW HIGH", help="Leave out other numbers, such as one that stands for “don't know”."),
    ] = None,
    key_points: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own points: a table, one a line, a run's code-frame.json, or a .qdc file."),
    ] = None,
    discover_more: Annotated[
        bool, Option("--discover-more", help="With --key-points, also discover what they lack.")
    ] = False,
    themes: Annotated[
        int | None, Option(metavar="N", min=0, help="How many themes to discover. Default: as --detail decides.")
    ] = None,
    detail: Annotated[
        Literal["coarse", "normal", "fine"], Option(help="How small a theme or point is worth discovering.")
    ] = "normal",
    decisions: Annotated[
        Path | None, Option(metavar="FILE", help="With --key-points, a reviewer's decisions from `argora serve`.")
    ] = None,
    coded: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Answers that people have coded, to learn from. Their codes can be the key points."
        ),
    ] = None,
    llm: Annotated[
        str | None,
        Option(metavar="URL", help="An OpenAI-compatible server, to word what is discovered. Text is sent to it."),
    ] = None,
    llm_model: Annotated[str | None, Option(metavar="NAME", help="The model on that server.")] = None,
    llm_codes: Annotated[int, Option(metavar="N", min=0, help="Have it code so many answers, to learn from.")] = 0,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    no_header: options.NoHeader = False,
    encoding: options.Encoding = None,
    units: Annotated[
        Literal["sentences", "claims"],
        Option(help="With claims, a document or row counts only for the claims found in it, and a .txt file is one."),
    ] = "sentences",
    strictness: options.Strictness = None,
    redact: options.Redact = False,
    names: options.Names = None,
    find_names: options.FindNames = True,
    min_group: options.MinGroup = 0,
    show_contacts: options.ShowContacts = False,
    show_ids: options.ShowIds = False,
    model: options.Model = None,
    tagger: options.TaggerModel = None,
    cache: options.Cache = None,
    ray: options.Ray = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Find the themes and key points in a file of answers, and count who makes each.

    \b
    argora summarize answers.csv --out results
    argora summarize survey.xlsx --text comment --group age --topic "What should change?" --out results
    argora summarize answers.csv --key-points my-points.txt --discover-more --out results
    argora summarize answers.csv --coded first-100.xlsx --out results
    argora summarize feedback.csv --wave date --rating score --out results
    argora summarize submissions --units claims --out results
    """
    if topic and topic_column:
        raise ArgoraError("Give either --topic or --topic-column, not both.")
    if (llm or llm_model or llm_codes) and not (llm and llm_model):
        raise ArgoraError("A language model needs both its server, --llm, and its name, --llm-model.")
    check_destination(out, inputs)
    load_early()

    from argora._api.from_rows import summarize_rows, with_labels
    from argora._inputs.key_points import PointsFile, read_key_points
    from argora._inputs.paths import read_inputs
    from argora._inputs.ratings import within_scale
    from argora._inputs.reading_log import reading_log
    from argora._inputs.tables.answers import Columns
    from argora._inputs.tables.table import read_table
    from argora._inputs.waves import with_waves
    from argora._keypoints.topics import with_topics
    from argora._models.encoders.vector_cache import vector_cache
    from argora._models.language_model import LanguageModel
    from argora._storage.runs import REPLIES, check_folder

    check_folder(out, is_masked=redact)
    listed = options.names_in(names, redact)
    assistant = LanguageModel(llm, llm_model, llm_codes, out / REPLIES) if llm and llm_model else None
    how = options.file_options(sheet, header_row, no_header, encoding)
    columns = Columns(
        texts=tuple(text or ()),
        id=id_,
        author=author,
        topic=topic_column,
        stance=stance_column,
        weight=weight,
        wave=wave,
        rating=rating,
        groups=tuple(group or ()),
    )
    with showing_progress(quiet=quiet) as progress, vector_cache(cache) as kept:
        with reading_log() as log:
            given = read_key_points(key_points) if key_points else PointsFile([])
            rows = read_inputs(inputs, columns, how, by_line=units == "sentences", progress=progress)
            rows = with_topics(rows, topic or (None if topic_column else given.question))
            rows = within_scale(with_waves(rows, period) if wave or period else rows, rating_scale)
            coding, decided = (read_table(path, usual_sheet=sheet) if path else None for path in (coded, decisions))
            rows, given = with_labels(rows, given, coding, decided, log)
        # Not the names of documents, which are often their authors'.
        files = [source.file for source in log.sources] + [path.resolve().name for path in inputs if path.is_dir()]
        asked = set() if topic_column else {row.topic for row in rows}
        title = (asked.pop() if len(asked) == 1 else None) or ", ".join(name for name in files if name != "stdin")
        summary = summarize_rows(
            rows,
            given,
            log,
            llm=assistant,
            topic_kind=topic_kind,
            discover_more=discover_more,
            themes=themes,
            detail=detail,
            strictness=strictness,
            units=units,
            model=model,
            tagger=tagger,
            cache=kept,
            ray=ray,
            title=valid_text(title) or None,
            progress=progress,
        ).for_publishing(redact=redact, min_group=min_group, names=listed, find_names=find_names, progress=progress)
        summary.save(out, show_contacts=show_contacts, show_ids=show_ids)
    print_summary(summary, out, as_json=as_json)
