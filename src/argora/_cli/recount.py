"""argora recount"""

from pathlib import Path
from typing import Annotated

from typer import Option

from argora import ArgoraError
from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.overview import print_summary
from argora._cli.terminal import showing_progress


def recount(
    run: options.Run,
    strictness: Annotated[
        float | None, Option(metavar="P", help="The lowest probability that counts, from 0.1 to 1. Default: the run's.")
    ] = None,
    rescore: Annotated[
        bool, Option("--rescore", help="Score the answers again, with this release and model. Labels are kept.")
    ] = False,
    model: options.Model = None,
    redact: options.Redact = False,
    names: options.Names = None,
    find_names: options.FindNames = True,
    min_group: options.MinGroup = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write. Default: RUN itself.")] = None,
    show_contacts: options.ShowContacts = False,
    show_ids: options.ShowIds = False,
    as_json: options.Json = False,
) -> None:
    """Count a saved run again at another strictness or for publishing, or score it again.

    \b
    argora recount results --strictness 0.6 --out results-strict
    argora recount results --redact --min-group 10 --out public
    """
    if model and not rescore:
        raise ArgoraError("A recount uses the stored scores. To score with --model, add --rescore.")
    if (redact or min_group) and (out or run).resolve() == run.resolve():
        raise ArgoraError("What is masked or hidden cannot be got back. Give another folder as --out.")

    from argora._api.summary import Summary

    summary, listed = Summary.load(run), options.names_in(names, redact)
    with showing_progress(quiet=as_json) as progress:
        if rescore:
            from argora._api import summarizing

            summary = summarizing.rescore(summary, model=model, progress=progress)
        summary = summary.recount(summary.strictness if strictness is None else strictness).for_publishing(
            redact=redact, min_group=min_group, names=listed, find_names=find_names, progress=progress
        )
    check_destination(out or run)
    summary.save(out or run, show_contacts=show_contacts, show_ids=show_ids)
    print_summary(summary, out or run, as_json=as_json)
