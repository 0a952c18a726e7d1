"""Turn a downloaded corpus into the form that its benchmark uses. What is already there is left alone."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from argora._reading.conll import read_conll, write_conll
from argora._reading.documents import Document
from argora._storage import replacing

_ANNOTATORS = "ML"


def prepare_judgments(folder: Path) -> Path:
    """One annotation of each judgment: annotator M's, and L's where M made none."""
    for annotator in _ANNOTATORS:
        for file in sorted((folder / "annotation" / annotator).glob("CASE_*")):
            if not (target := folder / "judgments" / file.name).exists():
                with replacing(target) as scratch:
                    scratch.write_bytes(file.read_bytes())
    return folder / "judgments"


def prepare_essays(folder: Path) -> Path:
    """Whole essays with a paragraph on each line. One published file has the essays, and another the paragraphs."""
    for part in ("train", "dev", "test"):
        if not (target := folder / "essays" / f"{part}.conll").exists():
            essays, paragraphs = (read_conll(folder / level / f"{part}.dat", part) for level in ("essay", "paragraph"))
            write_conll(list(with_paragraphs(essays, paragraphs)), target)
    return folder / "essays"


def with_paragraphs(essays: Sequence[Document], paragraphs: Sequence[Document]) -> Iterator[Document]:
    """The two files cut a few words differently, so places are counted in letters."""
    ends = list(accumulate(len("".join(paragraph.text.split())) for paragraph in paragraphs))
    n_letters = 0
    for essay in essays:
        pieces = []
        for word in essay.text.split():
            before, n_letters = n_letters, n_letters + len(word)
            pieces.append(word + ("\n" if bisect_right(ends, n_letters) > bisect_right(ends, before) else " "))
        yield replace(essay, text="".join(pieces))


PREPARATIONS: dict[str, Callable[[Path], Path]] = {"echr": prepare_judgments, "essays": prepare_essays}
