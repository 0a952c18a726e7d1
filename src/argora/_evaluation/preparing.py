"""Turn a downloaded corpus into the form that its benchmark uses. What is already there is left alone."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from argora._evaluation.rmu_echr import prepare_decisions
from argora._inputs.corpora.brat import write_brat
from argora._inputs.corpora.conll import read_conll, write_conll
from argora._records.documents import Document, Relation, Span
from argora._storage import replacing

_ANNOTATORS = "ML"
_CORE = re.compile(
    r"\s*(?:(?:and|but|or|so|yet|because(?! of)|since(?! \d| then)|however|therefore|thus|hence|also|plus|then|"
    r"although|though|furthermore|moreover|additionally|in addition(?! to)|for (?:example|instance)|first(?:ly)?(?=,)|"
    r"second(?:ly)?(?=,)|finally|i (?:think|believe|feel)(?: that)?(?! like)|in my opinion),?\s+)*"
    r"(\S.*?)[\s.,;:!?]*",
    re.IGNORECASE | re.DOTALL,
)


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


def prepare_comments(folder: Path) -> Path:
    """CDCP as brat files."""
    if not (folder / "comments" / "annotation.conf").exists():
        files = sorted(file for part in ("train", "test") for file in (folder / part).glob("*.txt"))
        write_brat([_comment(file) for file in files], folder / "comments")
    return folder / "comments"


def _comment(file: Path) -> Document:
    """A proposition that is supported is a claim, and one that only supports is a premise.

    One without links is a claim if it is a policy or a value, and else a premise. As in the other corpora, a span
    leaves out its opening conjunction and its closing punctuation.
    """
    text, marks = file.read_bytes().decode(), json.loads(file.with_suffix(".ann.json").read_bytes())
    links = sorted({(n, target) for (a, b), target in marks["reasons"] + marks["evidences"] for n in range(a, b + 1)})
    sources, targets = ({link[end] for link in links} for end in (0, 1))
    spans = []
    for number, ((start, end), kind) in enumerate(zip(marks["prop_offsets"], marks["prop_labels"], strict=True)):
        is_claim = number in targets or (number not in sources and kind in ("policy", "value"))
        core = _CORE.fullmatch(text, start, end)
        spans.append(
            Span(f"T{number + 1}", "claim" if is_claim else "premise", (core.span(1) if core else (start, end),))
        )
    relations = [Relation(f"R{n}", "Support", spans[a].id, spans[b].id) for n, (a, b) in enumerate(links, start=1)]
    return Document(f"{file.parent.name}/{file.stem}", text, tuple(spans), tuple(relations))


PREPARATIONS: dict[str, Callable[[Path], Path]] = {
    "cdcp": prepare_comments,
    "echr": prepare_judgments,
    "essays": prepare_essays,
    "rmu-echr": prepare_decisions,
}
