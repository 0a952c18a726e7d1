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
        Argument(metavar="[RUN|PROJECT]", help="A folder that `argora summarize` wrote, or an .argora file."),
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
) -> None:
    """Open the workbench: a page on this machine for editing key points, reviewing, auditing and exporting.

    \b
    argora serve
    argora serve results
    argora serve argora-projects/survey.argora
    """
    check_extra("serve", "fastapi", "uvicorn")

    from argora._workbench.project_folder import SUFFIX, ProjectFolder
    from argora._workbench.server import address_with, listen, new_token, run

    is_project = source is not None and source.suffix == SUFFIX
    folder = projects or (source.parent if source and is_project else Path("argora-projects"))
    check_destination(folder)
    with listen(port) as listener:
        shelf = ProjectFolder(folder, model)
        with showing_progress(quiet=False) as progress:
            first = None if source is None else shelf.adopt(source, progress)
        address = address_with(token := new_token(), listener)
        print(f"Workbench: {address}\nProjects: {folder}\nEvery edit is saved at once. Ctrl-C stops it.", flush=True)
        run(shelf, listener, token, first=first, max_upload=max_upload * 1_000_000, browser=browser)
