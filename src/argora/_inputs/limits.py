"""How large an input may be. Each limit is well above real use, and is checked before the memory is spent."""

from argora._errors import ArgoraError

LIMITS = {
    "characters in one cell, line or document": 10_000_000,
    "rows": 5_000_000,
    "columns": 20_000,
    "cells": 60_000_000,
    "bytes when unpacked": 1_500_000_000,
    "bytes of text and markup when unpacked": 100_000_000,
    "pages": 20_000,
    "files": 200_000,
}
TEXT, ROWS, COLUMNS, CELLS, UNPACKED, MARKUP, PAGES, DOCUMENTS_IN_ARCHIVE = LIMITS


def check_limit(source: object, what: str, amount: float) -> None:
    if amount > LIMITS[what]:
        raise ArgoraError(
            f"{source} is too large: it has more than {LIMITS[what]:,} {what}, which is the limit. "
            "If it is not damaged, split it into several files."
        )


def check_shape(source: object, n_rows: int, n_columns: int) -> None:
    for what, amount in ((ROWS, n_rows), (COLUMNS, n_columns), (CELLS, n_rows * n_columns)):
        check_limit(source, what, amount)
