"""Find the annotated documents in files and folders."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._inputs.corpora.brat import read_brat
from argora._inputs.corpora.conll import read_conll
from argora._records.documents import Document

_log = logging.getLogger(__name__)

_CONLL = (".conll", ".dat", ".bio", ".iob", ".iob2", ".train", ".testa", ".testb")
_PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation", "testa"), "dev"),
    **dict.fromkeys(("test", "testing", "testb"), "test"),
}


class Corpus(NamedTuple):
    """`parts` gives "train", "dev" or "test" by document id, where a file's or subfolder's name says so.

    `suggested` documents were chosen by `argora suggest`. They are no fair sample, so they are only for training.
    """

    documents: list[Document]
    parts: dict[str, str]
    suggested: frozenset[str] = frozenset()


def read_corpus(paths: Iterable[Path]) -> Corpus:
    """brat files, and CoNLL files. In a folder those end in .conll, .dat, .bio or .iob; one given by name need not."""
    documents: dict[str, Document] = {}
    parts: dict[str, str] = {}
    suggested: set[str] = set()
    for path in paths:
        files = _annotation_files(path)
        for file in files:
            name = file.relative_to(path) if path.is_dir() else Path(file.name)
            id_ = (name if name.suffix[1:] in _PARTS else name.with_suffix("")).as_posix()
            part = _part(name) or (_PARTS.get(path.resolve().name.lower()) if path.is_dir() else None)
            is_suggested = file.with_name("suggestions.json").is_file()
            for document in [read_brat(file, id_)] if file.suffix == ".ann" else read_conll(file, id_):
                unique = _unique(document, documents)
                documents[unique.id] = unique
                parts |= {unique.id: part} if part else {}
                suggested |= {unique.id} if is_suggested else set()
    is_divided = len({parts.get(id_, "train") for id_ in documents}) > 1
    return Corpus(list(documents.values()), parts if is_divided else {}, frozenset(suggested))


def files_in(folder: Path, suffixes: tuple[str, ...] = ()) -> list[Path]:
    """All but hidden ones, or those with these endings."""
    found = (file for file in folder.rglob("*") if (not suffixes or file.suffix.lower() in suffixes) and file.is_file())
    return sorted(file for file in found if not any(part.startswith(".") for part in file.relative_to(folder).parts))


def _annotation_files(path: Path) -> list[Path]:
    if not path.exists():
        raise ArgoraError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return [path.with_suffix(".ann") if path.suffix == ".txt" and path.with_suffix(".ann").is_file() else path]
    files = files_in(path, (".ann", *_CONLL))
    if not files:
        raise ArgoraError(f"{path} holds no brat files (.ann beside .txt) and no CoNLL files ({', '.join(_CONLL)}).")
    if any(file.suffix == ".ann" for file in files) and (bare := list(_unannotated(path))):
        _log.warning("Texts without an .ann file are left out: %d, such as %s.", len(bare), bare[0])
    return files


def _unannotated(folder: Path) -> Iterator[Path]:
    return (file for file in files_in(folder, (".txt",)) if not file.with_suffix(".ann").is_file())


def _part(name: Path) -> str | None:
    """A brat file is one document, so only its folders can name a part."""
    words = [*name.parent.parts, *([] if name.suffix == ".ann" else re.split(r"[\W_]+", name.name))]
    return next((_PARTS[word.lower()] for word in words if word.lower() in _PARTS), None)


def _unique(document: Document, taken: dict[str, Document]) -> Document:
    ids = (document.id if n == 1 else f"{document.id}-{n}" for n in range(1, len(taken) + 2))
    return replace(document, id=next(id_ for id_ in ids if id_ not in taken))
