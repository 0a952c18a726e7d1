"""argora cache"""

from typing import Annotated

from typer import Option


def cache(
    clear: Annotated[
        bool, Option("--clear", help="Delete the vectors and encoders. They are made again when needed.")
    ] = False,
) -> None:
    """Show what is kept on this machine to save work, or delete it.

    \b
    argora cache
    argora cache --clear
    """
    from argora._storage.cache import KINDS, cache_folder, clear_cache, files_of

    if clear:
        clear_cache()
    print(f"Cache: {cache_folder()}")
    for kind, meaning in KINDS.items():
        print(f"{sum(about.st_size for _, about in files_of(kind)) / 1e6:9,.1f} MB  {meaning}")
