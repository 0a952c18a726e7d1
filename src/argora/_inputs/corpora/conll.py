"""Read and write CoNLL: a token on each line with its tag last, and a blank line after each sequence.

As in the essays of Eger et al. (2017), `B-Premise:-1:Support` links a span to the one before it, and
`B-Claim:For` gives a stance.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from argora._errors import ArgoraError
from argora._inputs.corpora.tags import OUTSIDE, owners_of, stretches, tags_of
from argora._inputs.files import load
from argora._records.documents import Document, Relation, Span
from argora._storage import write_text

_log = logging.getLogger(__name__)

_NEW_DOCUMENT = re.compile(r"-DOCSTART-.*|#\s*newdoc(?:\s+id\s*=\s*(.*))?")
_METADATA = re.compile(r"# *[\w. -]+=[^\t]*$")
_ROW_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
"""In CoNLL-U, "2-3" and "2.1" number rows that are not tokens."""
_TAG = re.compile(r"[Oo]|([BIESLU])[-_](\S.*)")
_LABEL = re.compile(
    r"(?P<label>.+?)(?::(?P<stance>For|Against))?"
    r"(?::(?P<distance>-?\d+):(?P<relation>[^:]+)(?::(?P<late_stance>For|Against))?)?"
)


class _Token(NamedTuple):
    word: str
    tag: str
    line: int


_Block = list[_Token]
_Row = tuple[int, list[str]]


def read_conll(path: Path, id_: str) -> list[Document]:
    """Each sequence is a line of its document. Without `-DOCSTART-` or `# newdoc`, each is a document of its own."""
    named: list[tuple[str | None, list[_Block]]] = [(None, [])]
    for item in _blocks(path):
        if isinstance(item, str):
            named.append((item, []))
        else:
            named[-1][1].append(item)
    if len(named) == 1:
        named = [(None, [block]) for block in named[0][1]]
    filled = [(name, blocks) for name, blocks in named if blocks]
    if not filled:
        raise ArgoraError(f"{path} holds no tokens.")
    return [_document(path, name or f"{id_}-{n}", blocks) for n, (name, blocks) in enumerate(filled, start=1)]


def write_conll(documents: Sequence[Document], path: Path) -> None:
    """CoNLL holds less than brat. What it cannot hold is counted in a warning."""
    text, lost = conll_text(documents)
    write_text(path, text)
    if any(lost.values()):
        _log.warning("CoNLL cannot hold all of it: %s.", ", ".join(f"{n:,} {what}" for what, n in lost.items() if n))


def conll_text(documents: Sequence[Document]) -> tuple[str, dict[str, int]]:
    """The file's content, and how much of each kind was lost."""
    lines: list[str] = []
    lost = {
        "spans hidden by a longer one": 0,
        "spans cut in pieces": 0,
        "relations": 0,
        "attributes": 0,
        "notes and events": 0,
    }
    for document in documents:
        sequences = [document.tokens(*line) for line in document.lines()]
        owners = owners_of(sequences, document.spans)
        pieces = [span for row in owners for found in stretches(tags_of(row)) if (span := row[found.first])]
        place = {span.id: index for index, span in reversed(list(enumerate(pieces)))}
        links = {r.source: r for r in reversed(document.relations) if r.source in place and r.target in place}
        lines.append(f"# newdoc id = {' '.join(document.id.split())}")
        index = -1
        for tokens, row in zip(sequences, owners, strict=True):
            for (start, end), span, tag in zip(tokens, row, tags_of(row), strict=True):
                index += tag.startswith("B")
                if span and (stance := _stance(span)):
                    tag += f":{stance}"
                if span and place[span.id] == index and (link := links.get(span.id)):
                    tag += f":{place[link.target] - index}:{link.label}"
                lines.append(f"{document.text[start:end]}\t{tag}")
            lines.append("")
        lost["spans hidden by a longer one"] += len(document.spans) - len(place)
        lost["spans cut in pieces"] += len({span.id for n, span in enumerate(pieces) if place[span.id] != n})
        lost["relations"] += len(document.relations) - len(links)
        lost["attributes"] += sum(len(span.attributes) - bool(_stance(span)) for span in document.spans)
        lost["attributes"] += sum(len(relation.attributes) for relation in document.relations)
        lost["notes and events"] += len(document.other_lines)
    return "\n".join(lines) + "\n", lost


def _stance(span: Span) -> str | None:
    return stance if (stance := span.attributes.get("Stance")) in ("For", "Against") else None


def _blocks(path: Path) -> Iterator[_Block | str]:
    """Sequences, and the name of each new document. A first column is skipped if it only ever holds numbers."""
    items = list(_rows(path))
    rows = [cells for item in items if not isinstance(item, str) for _, cells in item if len(cells) > 1]
    is_numbered = all(len(cells) > 2 and _ROW_NUMBER.fullmatch(cells[0]) for cells in rows)
    for item in items:
        if isinstance(item, str):
            yield item
        elif words := [(number, cells) for number, cells in item if not (is_numbered and _is_extra(cells))]:
            yield _block(path, words, word_column=int(is_numbered))


def _is_extra(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and not cells[0].isdecimal()


def _rows(path: Path) -> Iterator[list[_Row] | str]:
    rows: list[_Row] = []
    for number, line in (*load(path).numbered_lines(), (0, "")):
        line = line.strip()
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        marker = _NEW_DOCUMENT.fullmatch(line)
        if marker or not line:
            if rows:
                yield rows
            rows = []
            if marker:
                yield marker[1] or ""
        elif not (_METADATA.match(line) or (line.startswith("#") and not _TAG.fullmatch(cells[-1]))):
            rows.append((number, cells))


def _block(path: Path, rows: Sequence[_Row], word_column: int) -> _Block:
    """BIOES and BILOU tags become BIO."""
    block, closed = [], False
    for number, cells in rows:
        if len(cells) < 2 or not _TAG.fullmatch(cells[-1]):
            raise ArgoraError(
                f"{path}, line {number}, is not a token followed by a tag such as B-Claim, I-Claim or O: "
                f"{' '.join(cells)[:60]!r}"
            )
        prefix, label = cells[-1][0].upper(), cells[-1][2:]
        tag = OUTSIDE if prefix == OUTSIDE else f"{'B' if closed or prefix in 'BSU' else 'I'}-{label}"
        closed = prefix in "ELSU"
        block.append(_Token("_".join(cells[word_column].split()) or "_", tag, number))
    return block


def _document(path: Path, id_: str, blocks: Sequence[_Block]) -> Document:
    spans: list[Span] = []
    links, offset = [], 0
    for block in blocks:
        starts = []
        for token in block:
            starts.append(offset)
            offset += len(token.word) + 1
        parts = [_LABEL.fullmatch(token.tag) for token in block]
        for label, first, last in stretches([part["label"] if part else OUTSIDE for part in parts]):
            fragment = starts[first], starts[last - 1] + len(block[last - 1].word)
            extra = part.groupdict() if (part := parts[first]) else {}
            if extra["distance"]:
                links.append((len(spans), len(spans) + int(extra["distance"]), extra["relation"], block[first].line))
            attributes = {"Stance": stance} if (stance := extra["stance"] or extra["late_stance"]) else {}
            spans.append(Span(f"T{len(spans) + 1}", label, (fragment,), attributes))
    for _, target, _, line in links:
        if not 0 <= target < len(spans):
            raise ArgoraError(f"{path}, line {line}, links to a span outside its document, which has {len(spans)}.")
    relations = [
        Relation(f"R{n}", label, spans[source].id, spans[target].id)
        for n, (source, target, label, _) in enumerate(links, start=1)
    ]
    text = "".join(" ".join(token.word for token in block) + "\n" for block in blocks)
    return Document(id_, text, tuple(spans), tuple(relations), tokenised=True)
