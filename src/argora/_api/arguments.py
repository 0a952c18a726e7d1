"""The result of `mine`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from argora._api.summary import Folder
from argora._errors import ArgoraError
from argora._records.arguments import Component, Link, MinedText
from argora._records.sources import Source
from argora._reporting.argument_map import map_pages
from argora._reporting.brief import as_table, as_word
from argora._reporting.exchange import as_brat, as_conll, as_xaif
from argora._reporting.explanation import in_notebook
from argora._storage import json_bytes, read_versioned, reading, stored_json
from argora._storage.results import Content, write_results
from argora._storage.serialising import mined_from, record_of, source_from, structure_record

_FORMAT = 1
_ABOUT = ("model", "model_digest", "version")
_LINES_SHOWN = 30


@dataclass(frozen=True, kw_only=True, repr=False)
class Arguments:
    """For each document: its `components`, which are claims and premises, and the `relations` between them."""

    documents: tuple[MinedText, ...]
    warnings: tuple[str, ...]
    model: str
    model_digest: str
    version: str
    sources: tuple[Source, ...] = ()

    @property
    def components(self) -> tuple[Component, ...]:
        """Those of the only document."""
        return self._only().components

    @property
    def relations(self) -> tuple[Link, ...]:
        """Those of the only document."""
        return self._only().relations

    def to_dict(self) -> dict[str, Any]:
        """An overview: the model, the warnings, and how much of each kind was found."""
        return {
            "format": _FORMAT,
            **{name: getattr(self, name) for name in _ABOUT},
            "sources": list(map(record_of, self.sources)),
            "warnings": list(self.warnings),
            "documents": len(self.documents),
            "excluded": sum(bool(document.excluded) for document in self.documents),
            "components": dict(sorted(Counter(c.type for d in self.documents for c in d.components).items())),
            "relations": dict(sorted(Counter(r.type for d in self.documents for r in d.relations).items())),
        }

    def to_html(self) -> str:
        """The brief, the text and its argument map, in a page that loads nothing. Of many documents, the first page."""
        return next(self._pages(self.documents))[1].decode()

    def save(self, folder: Folder, formats: Iterable[str] | None = None) -> None:
        """Write arguments.jsonl and mining.json, and all or those named of the other formats.

        They are "html", "docx" (the briefs), "csv" (a table of claims), "brat", "conll" and "xaif".

        An earlier result in the folder is replaced, unless one of its files has been edited since.
        """
        writers: dict[str, Callable[[Sequence[MinedText]], Iterator[tuple[str, bytes]]]]
        writers = {"html": self._pages, "docx": partial(as_word, made=self._made), "csv": as_table}
        writers |= {"brat": as_brat, "conll": as_conll, "xaif": as_xaif}
        chosen = {formats} if isinstance(formats, str) else set(writers if formats is None else formats)
        if unknown := chosen - writers.keys():
            raise ArgoraError(f"There is no format {min(unknown)!r}. There are: {', '.join(writers)}.")
        records = ({"id": d.id, "text": d.text, **structure_record(d), "excluded": d.excluded} for d in self.documents)
        data: dict[str, Content] = {
            "arguments.jsonl": map(json_bytes, records),
            "mining.json": json_bytes(self.to_dict(), indent=2),
        }
        readable = dict(chain(*(writers[name](self.documents) for name in sorted(chosen))))
        write_results(Path(folder), "mine", {**readable, **data})

    @classmethod
    def load(cls, folder: Folder) -> "Arguments":
        """Open what `save` or `argora mine` wrote."""
        about = read_versioned(Path(folder) / "mining.json", newest=_FORMAT, written_by="argora mine")
        with reading(Path(folder) / "arguments.jsonl") as path, path.open(encoding="utf-8", newline="\n") as lines:
            records = (stored_json(line) for line in lines if line.strip())
            documents = tuple(mined_from(record, record["excluded"]) for record in records)
        with reading(Path(folder) / "mining.json"):
            if len(documents) != about["documents"]:
                raise ArgoraError(f"In {folder}, arguments.jsonl and mining.json are not from the same run.")
            read: dict[str, Any] = {
                "sources": tuple(map(source_from, about.get("sources", ()))),
                "warnings": tuple(about["warnings"]),
            }
            return cls(documents=documents, **read, **{name: about[name] for name in _ABOUT})

    def _only(self) -> MinedText:
        if len(self.documents) != 1:
            raise ArgoraError(f"There are {len(self.documents):,} documents. Ask one of `documents` for its own.")
        return self.documents[0]

    @property
    def _made(self) -> str:
        return ". Read ".join([f"Argora {self.version}, model {self.model}", *(str(s)[:-1] for s in self.sources)])

    def _pages(self, documents: Sequence[MinedText]) -> Iterator[tuple[str, bytes]]:
        return map_pages(documents, self._made, self.warnings)

    def __repr__(self) -> str:
        lines = []
        for document in self.documents[:_LINES_SHOWN]:
            lines += [f"{document.id}:"] * (len(self.documents) > 1)
            for component, link, depth in document._trees():
                kind = "main " * component.main + "rejected " * component.rejected + component.type
                role = f"{kind}, {link.type}s" if link else kind
                whose = f" ({component.actor})" if component.actor not in (None, "author") else ""
                lines.append(f"{'  ' * depth}{role}{whose}: {' '.join(component.text.split())}")
        is_cut = len(lines) > _LINES_SHOWN or len(self.documents) > _LINES_SHOWN
        return "\n".join(lines[:_LINES_SHOWN] + ["…"] * is_cut) or "No claims or premises were found."

    def _repr_html_(self) -> str:
        return in_notebook(self.to_html(), 40)
