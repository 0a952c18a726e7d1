"""argora serve"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from argora._cli import options
from argora._cli.checks import check_destination
from argora._cli.terminal import showing_progress
from argora._errors import check_extra


def serve(
    source: Annotated[
        Path | None,
        Argument(
            metavar="[RUN|PROJECT]",
            help="A folder that `argora summarize` or `mine` wrote, or an .argora or .corrections file.",
        ),
    ] = None,
    projects: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where projects are kept. Default: PROJECT's folder, or argora-projects."),
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="Default: 8765, or any that is free.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    max_upload: Annotated[int, Option(metavar="MB", min=1, help="The largest file that the page takes.")] = 200,
    model: options.Model = None,
    tagger: Annotated[
        str | None, Option(metavar="default|DIR", help="The tagger that mines documents and suggests what to correct.")
    ] = None,
) -> None:
    """Open the workbench: a page on this machine for editing key points, reviewing, auditing and exporting.

    It also corrects mined documents, to train a tagger on them.

    \b
    argora serve
    argora serve results
    argora serve argora-projects/survey.argora
    argora serve mined --tagger my-tagger
    """
    check_extra("serve", "fastapi", "uvicorn")

    from argora._workbench import screens
    from argora._workbench.correcting import corrections
    from argora._workbench.correcting.screens import address_of
    from argora._workbench.project_folder import SUFFIX, ProjectFolder
    from argora._workbench.server import address_with, listen, new_token, run

    is_project = source is not None and source.suffix in (SUFFIX, corrections.SUFFIX)
    folder = projects or (source.parent if source and is_project else Path("argora-projects"))
    check_destination(folder)
    with listen(port) as listener:
        shelf, documents, first = ProjectFolder(folder, model), corrections.CorrectionsFolder(folder, tagger), "/"
        if source and corrections.is_for_correcting(source):
            first = address_of(documents.adopt(source))
        elif source:
            with showing_progress(quiet=False) as progress:
                first = screens.address_of(shelf.adopt(source, progress))
        address = address_with(token := new_token(), listener)
        print(f"Workbench: {address}")
        if source and corrections.is_for_correcting(source):
            print(f"Documents: {address_with(token, listener, first)}")
        print(f"Projects: {folder}\nEvery edit is saved at once. Ctrl-C stops it.", flush=True)
        run(shelf, documents, listener, token, first=first, max_upload=max_upload * 1_000_000, browser=browser)
