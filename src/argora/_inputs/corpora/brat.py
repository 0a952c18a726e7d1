"""Read and write brat's standoff format: NAME.txt holds the text, and NAME.ann what is marked in it."""

import logging
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from argora._errors import ArgoraError
from argora._inputs.files import load
from argora._records.documents import Document, Relation, Span
from argora._storage import write_text

_log = logging.getLogger(__name__)

_DEEPEST = 8
_FORMS = {
    "T": re.compile(r"(T\S+)\s+(\S+) +(\d+ +\d+(?: *; *\d+ +\d+)*)(?:\s(.*))?"),
    "R": re.compile(r"(R\S+)\s+(\S+) +([^\s:]+):(\S+) +([^\s:]+):(\S+)"),
    "A": re.compile(r"([AM]\S+)\s+(\S+) +(\S+)(?: +(\S.*))?"),
    "other": re.compile(r"(#\S*|[EN]\d\S*|\*)\s+\S.*"),
}
_EXAMPLES = {"T": "T1<tab>claim 0 12<tab>its text", "R": "R1<tab>Support Arg1:T2 Arg2:T1", "A": "A1<tab>Stance T1 For"}


def read_brat(path: Path, id_: str) -> Document:
    """`path` is the .ann file. Where a span's quotation and its offsets disagree, the offsets are trusted."""
    if not path.with_suffix(".txt").is_file():
        raise ArgoraError(f"{path} has no text: {path.with_suffix('.txt').name} must be beside it.")
    text = load(path.with_suffix(".txt")).text()
    spans, relations, others = [], [], []
    quotes: dict[str, str] = {}
    line_of: dict[str, int] = {}
    attributes: dict[str, dict[str, str | None]] = defaultdict(dict)
    references: list[tuple[int, str]] = []
    for number, kind, found in _entries(path, text):
        name = found[1]
        if kind in ("T", "R") and name in line_of:
            raise ArgoraError(f"{path}, line {number}: the id {name} is already used on line {line_of[name]}.")
        line_of[name] = number
        if kind == "T":
            fragments = tuple((int(start), int(end)) for start, end in map(str.split, found[3].split(";")))
            spans.append(Span(name, found[2], fragments))
            quotes[name] = found[4] or ""
        elif kind == "R":
            relations.append(Relation(name, found[2], found[4], found[6], roles=(found[3], found[5])))
            references += [(number, found[4]), (number, found[6])]
        elif kind == "A" and found[3][0] in "TR":
            attributes[found[3]][found[2]] = found[4]
            references.append((number, found[3]))
        else:
            others.append(found[0])
    for number, name in references:
        if name not in line_of:
            raise ArgoraError(f"{path}, line {number}, refers to {name}, which the file does not define.")
    text, spans = _as_annotated(text, spans, quotes)
    _check_spans(path, text, spans, quotes, line_of)
    return Document(
        id_,
        text,
        tuple(replace(span, attributes=attributes[span.id]) for span in spans),
        tuple(replace(relation, attributes=attributes[relation.id]) for relation in relations),
        other_lines=tuple(others),
    )


def write_brat(documents: Sequence[Document], folder: Path, labels: Sequence[str] = ()) -> None:
    """With an annotation.conf, which also offers the `labels` that no document uses."""
    for name, text in brat_files(documents, labels):
        write_text(folder / name, text)


def brat_files(documents: Sequence[Document], labels: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    for document, name in zip(documents, file_names(document.id for document in documents), strict=True):
        yield f"{name}.txt", document.text
        yield f"{name}.ann", "".join(f"{line}\n" for line in _lines(document))
    yield "annotation.conf", _configuration(documents, labels)


def file_names(ids: Iterable[str]) -> Iterator[str]:
    """A path within a folder for each id. Those that would be alike on some file system are numbered."""
    uses: Counter[str] = Counter()
    for id_ in ids:
        *folders, last = map(_file_name, id_.split("/")[-_DEEPEST:])
        name = plain = "/".join([*(re.sub(r"\.(?=(?:json|txt|ann|conf)$)", "_", folder) for folder in folders), last])
        while uses[name.casefold()]:
            uses[plain.casefold()] += 1
            name = f"{plain}-{uses[plain.casefold()]}"
        uses[name.casefold()] = 1
        yield name


def _entries(path: Path, text: str) -> Iterator[tuple[int, str, re.Match[str]]]:
    """Some tools let a span's quotation run over several lines. Such a line is known by being in the text."""
    kind, squeezed = "", _squeezed(text)
    for number, line in load(path).numbered_lines():
        if not (line := line.strip()):
            continue
        if parsed := next(((name, found) for name, form in _FORMS.items() if (found := form.fullmatch(line))), None):
            runs_on = kind == "T" and "\t" not in line and _squeezed(line) in squeezed
            if not runs_on:
                kind = parsed[0]
                yield number, *parsed
        elif kind != "T" or _squeezed(line) not in squeezed:
            example = _EXAMPLES.get(line[0], _EXAMPLES["T"])
            raise ArgoraError(f"{path}, line {number}, is not a brat annotation such as {example!r}: {line[:60]!r}")


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_quoted(text: str, span: Span, quote: str) -> bool:
    """A quotation that runs on has only its first line here."""
    marked = " ".join(text[start:end] for start, end in span.fragments)
    return _squeezed(quote) in ("", _squeezed(marked), _squeezed(marked.partition("\n")[0]))


def _as_annotated(text: str, spans: list[Span], quotes: dict[str, str]) -> tuple[str, list[Span]]:
    """Copying between systems changes line ends and byte order marks, and so every offset. The quotations tell.

    They also tell if the tool counted in UTF-16, as Java and JavaScript do.
    """
    unix = re.sub(r"\r\n?", "\n", text)
    forms = dict.fromkeys(mark + form for mark in ("", "\ufeff") for form in (text, unix, unix.replace("\n", "\r\n")))
    readings = [*((form, spans) for form in forms), *((form, _from_utf16(form, spans)) for form in forms)]
    return max(readings, key=lambda pair: sum(_is_quoted(pair[0], span, quotes[span.id]) for span in pair[1]))


def _from_utf16(text: str, spans: Sequence[Span]) -> list[Span]:
    doubled = [found.start() + n for n, found in enumerate(re.finditer("[\U00010000-\U0010ffff]", text))]

    def offset(units: int) -> int:
        return units - bisect_left(doubled, units)

    return [replace(span, fragments=tuple((offset(a), offset(b)) for a, b in span.fragments)) for span in spans]


def _check_spans(path: Path, text: str, spans: Sequence[Span], quotes: dict[str, str], line_of: dict[str, int]) -> None:
    for span in spans:
        for start, end in span.fragments:
            if not start <= end <= len(text):
                raise ArgoraError(
                    f"{path}, line {line_of[span.id]}: {start} {end} is no stretch of the text, "
                    f"which has {len(text):,} characters."
                )
    misquoted = [line_of[span.id] for span in spans if not _is_quoted(text, span, quotes[span.id])]
    if len(misquoted) > max(1, len(spans) / 2):
        raise ArgoraError(
            f"{path}, line {misquoted[0]}: this span and most others quote other words than their offsets give. "
            f"Was {path.with_suffix('.txt').name} changed after it was annotated?"
        )
    for number in misquoted:
        _log.warning("%s, line %d, quotes other words than its offsets give. The offsets are used.", path, number)


def _file_name(id_: str) -> str:
    return (
        re.sub(r'[\x00-\x1f\\:*?"<>|]|^\.+|(?i:(?<=^con)|(?<=^prn)|(?<=^aux)|(?<=^nul))$', "_", id_)
        .encode()[:200]
        .decode(errors="ignore")
        or "_"
    )


def _name(label: str) -> str:
    return "_".join(label.split())


def _lines(document: Document) -> Iterator[str]:
    for span in document.spans:
        # brat wants a span that crosses a line break as two fragments.
        fragments = [line for start, end in span.fragments for line in document.lines(start, end) or [(start, start)]]
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        yield f"{span.id}\t{_name(span.label)} {offsets}\t{' '.join(document.text[a:b] for a, b in fragments)}"
    for link in document.relations:
        yield f"{link.id}\t{_name(link.label)} {link.roles[0]}:{link.source} {link.roles[1]}:{link.target}"
    taken = {line.split()[0] for line in document.other_lines}
    marked: list[Span | Relation] = [*document.spans, *document.relations]
    attributes = [(item.id, name, value) for item in marked for name, value in item.attributes.items()]
    ids = (f"A{n}" for n in range(1, len(attributes) + len(taken) + 1) if f"A{n}" not in taken)
    for id_, (target, name, value) in zip(ids, attributes, strict=False):
        yield f"{id_}\t{name} {target}" + ("" if value is None else f" {value}")
    yield from document.other_lines


def _configuration(documents: Sequence[Document], labels: Sequence[str]) -> str:
    spans = [span for document in documents for span in document.spans]
    links = {(_name(link.label), link.roles) for document in documents for link in document.relations}
    values: dict[str, set[str]] = defaultdict(set)
    for span in spans:
        for name, value in span.attributes.items():
            values[name] |= {value} if value else set()
    lines = [
        "[entities]",
        *sorted({*map(_name, labels), *(_name(span.label) for span in spans)}),
        "[relations]",
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        *(f"{label}\t{first}:<ENTITY>, {second}:<ENTITY>" for label, (first, second) in sorted(links)),
        "[events]",
        "[attributes]",
        *(f"{n}\tArg:<ENTITY>" + f", Value:{'|'.join(sorted(v))}" * bool(v) for n, v in sorted(values.items())),
    ]
    return "\n".join(lines) + "\n"
