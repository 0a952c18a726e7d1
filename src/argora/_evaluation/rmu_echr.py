"""The RMU:ECHR corpus (Habernal et al. 2022) as brat files, with ordinary spacing and English labels."""

import csv
import re
from ast import literal_eval
from collections.abc import Iterator
from pathlib import Path

from argora._inputs.corpora.brat import write_brat
from argora._inputs.corpora.tags import label_of, stretches
from argora._records.documents import Document, Span

_ACTORS = {
    "Beschwerdeführer": "applicant",
    "Staat": "government",
    "EGMR": "court",
    "Kommission/Kammer": "lower-court",
    "Dritte": "other",
}
_TYPES = {
    "Distinguishing": "distinguishing",
    "Einschätzungsspielraum": "margin-of-appreciation",
    "Entscheidung des EGMR": "decision",
    "Konsens der prozessualen Parteien": "non-contestation",
    "Overruling": "overruling",
    "Rechtsvergleichung": "comparative-law",
    "Sinn & Zweck Auslegung": "purposive-interpretation",
    "Subsumtion": "application",
    "Systematische Auslegung": "systematic-interpretation",
    "Verhältnismäßigkeitsprüfung – Angemessenheit": "proportionality",
    "Verhältnismäßigkeitsprüfung – Geeignetheit": "suitability",
    "Verhältnismäßigkeitsprüfung – Legitimer Zweck": "legitimate-aim",
    "Verhältnismäßigkeitsprüfung – Rechtsgrundlage": "legal-basis",
    "Vorherige Rechtsprechung des EGMR": "precedent",
    "Wortlaut Auslegung": "textual-interpretation",
}
_CLINGS_BACK = re.compile(r"[.,;:!?)\]”’%‑-]|[’']s")
_CLINGS_ON = re.compile(r"[(\[“‘‑-]")


def prepare_decisions(folder: Path) -> Path:
    """The published files hold each decision from its heading "THE LAW" on."""
    if not (folder / "decisions" / "annotation.conf").exists():
        files = sorted(folder.glob("*/agent/*.csv"))
        write_brat([_decision(file) for file in files], folder / "decisions")
    return folder / "decisions"


def _decision(actors_file: Path) -> Document:
    part = actors_file.parent.parent
    pieces, places, actors, types, end = [], [], [], [], 0
    for (words, own_actors), (_, own_types) in zip(
        _paragraphs(actors_file), _paragraphs(part / "argType" / actors_file.name), strict=True
    ):
        for before, word in zip(["(", *words], words, strict=False):
            pieces.append(word if _CLINGS_ON.fullmatch(before) or _CLINGS_BACK.fullmatch(word) else f" {word}")
            end += len(pieces[-1])
            places.append((end - len(word), end))
        pieces.append("\n")
        end += 1
        actors += own_actors
        types += own_types
    spans = []
    for number, (actor, first, last) in enumerate(stretches(actors), start=1):
        kind = _TYPES.get(label_of(types[first]) or "")
        attributes = {"actor": _ACTORS[actor]} | ({"legal-type": kind} if kind else {})
        spans.append(Span(f"T{number}", "argument", ((places[first][0], places[last - 1][1]),), attributes))
    return Document(f"{part.name}/{actors_file.stem}", "".join(pieces), tuple(spans))


def _paragraphs(file: Path) -> Iterator[tuple[list[str], list[str]]]:
    """Each row has two lists as Python writes them: tokens and tags."""
    with file.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            yield literal_eval(row["tokens"]), literal_eval(row["labels"])
