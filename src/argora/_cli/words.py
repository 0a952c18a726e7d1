"""argora words"""

import json
from typing import Annotated

from typer import Argument, Option

from argora._cli import options
from argora._cli.terminal import print_weights, printable, showing_progress

_WORDS_SHOWN = 10


def words(
    run: options.Run,
    key_points: Annotated[
        list[str] | None, Argument(metavar="[KEY_POINT]...", help="Ids or texts. Default: all.")
    ] = None,
    method: Annotated[options.Method, Option(help="How each passage is explained.")] = options.Method.tokens,
    passages: Annotated[int, Option(metavar="N", min=1, help="The most passages to explain for each point.")] = 50,
    seed: options.Seed = 0,
    model: options.Model = None,
    as_json: options.Json = False,
    html: options.Html = None,
    quiet: options.Quiet = False,
) -> None:
    """List the words that matter most for a key point, over the answers that match it.

    \b
    argora words results
    argora words results k3 --method shapley --html words.html
    """
    from argora._api.summary import Summary
    from argora._api.word_tables import word_table
    from argora._reporting.explanation import word_tables_page
    from argora._reporting.pages import write_page

    summary = Summary.load(run)
    with showing_progress(quiet=quiet) as progress:
        tables = [
            word_table(summary, name, method=method.value, passages=passages, model=model, seed=seed, progress=progress)
            for name in key_points or [point.id for point in summary.key_points]
        ]
    if html:
        write_page(html, word_tables_page(tables))
    if as_json:
        records = [table.to_dict() for table in tables]
        print(json.dumps({"format": 1, "method": method.value, "key_points": records}, indent=2))
        return
    for table in tables:
        print(printable(f"{table.key_point.id}: {table.key_point.text} (passages: {table.passages})"))
        print_weights([(word.text, word.weight) for word in table.words[:_WORDS_SHOWN]])
        print()
