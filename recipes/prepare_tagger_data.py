"""Write the bundled tagger's corpus as brat files.

    python recipes/prepare_tagger_data.py PUBLIC_DATA OUT

PUBLIC_DATA holds the folders that `argora data` writes for echr and cdcp. OUT/corpus gets train and dev, and
OUT/held-out a folder for each kind of text that training never sees.
"""

import random
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from prepare_matcher_data import HELD_OUT_SUBJECTS, OWN_DATA, records

from argora._inputs.corpora.brat import write_brat
from argora._inputs.corpora.reader import read_corpus
from argora._records.documents import Document, Relation, Span

TEST_JUDGMENT = "BARCZA"
EVERY_TENTH = slice(None, None, 10)
N_ANSWERS, N_FILLERS, N_REPORTS = 450, 150, 130
SPEAKERS = {
    "applicant": ["The applicant", "The applicants", "The applicant company", "The appellant", "The claimant"],
    "government": ["The Government", "The respondent Government", "The Government", "The Secretary of State"],
    "court": ["The Court", "The Court", "The Court therefore", "The Grand Chamber", "The Tribunal"],
    "other": ["The intervener", "The third party"],
}
ARGUES = [
    "argued",
    "submitted",
    "complained",
    "contended",
    "maintained",
    "alleged",
    "claimed",
    "considered",
    "stressed",
]
FINDS = ["finds", "considers", "concludes", "holds", "is satisfied", "takes the view"]
MARK = re.compile(r"\{(?P<id>[cp]\d+)(?:(?P<link>[>!])(?P<target>[cp]\d+))?(?:@(?P<actor>\w+))? (?P<text>[^{}]+)\}")


def made_up(name: str) -> list[Document]:
    """data/README.md describes the marks."""
    _, *parts = re.split(r"^=== (.+)\n", (OWN_DATA / f"made-up/mining/{name}.txt").read_text("utf-8"), flags=re.M)
    return [unmarked(f"{name}-{id_}", marked.strip()) for id_, marked in zip(parts[::2], parts[1::2], strict=True)]


def unmarked(id_: str, marked: str) -> Document:
    spans, relations, n_removed = [], [], 0
    for mark in MARK.finditer(marked):
        start, label = mark.start() - n_removed, "claim" if mark["id"][0] == "c" else "premise"
        actor = {"actor": mark["actor"]} if mark["actor"] else {}
        spans.append(Span(f"T{mark['id']}", label, ((start, start + len(mark["text"])),), actor))
        if mark["link"]:
            kind = "Support" if mark["link"] == ">" else "Attack"
            relations.append(Relation(f"R{mark['id']}", kind, spans[-1].id, f"T{mark['target']}"))
        n_removed += len(mark[0]) - len(mark["text"])
    return Document(id_, MARK.sub(r"\g<text>", marked), tuple(spans), tuple(relations))


def judgments(public: Path) -> Iterator[Document]:
    """Each judgment twice at least: by another annotator if there is one. Of the attributes, only the actor."""
    files = sorted((public / "echr/annotation").glob("*/*.ann"))
    for name in sorted({file.name for file in files}):
        theirs = read_corpus(file for file in files if file.name == name).documents
        for copy, document in enumerate(theirs if len(theirs) > 1 else theirs * 2):
            spans = [
                replace(s, attributes={n: v for n, v in s.attributes.items() if n == "ACTOR"}) for s in document.spans
            ]
            yield replace(document, id=f"{Path(name).stem}-{copy}", spans=tuple(spans))


def answers(rng: random.Random) -> Iterator[Document]:
    """A short survey answer is a claim. What people say about themselves or the survey is not."""
    surveys = [
        r for name in ("civic", "debates", "feedback", "reviews") for r in records(OWN_DATA / f"made-up/{name}.jsonl")
    ]
    surveys = [survey for survey in surveys if not HELD_OUT_SUBJECTS.search(survey["topic"])]
    said = {text for survey in surveys for point in survey["points"] for text in (point["text"], *point["answers"])}
    short = sorted(text for text in said if re.fullmatch(r"(?:[^\s.!?,{}]+ ){2,10}[^\s.!?,{}]+[.!]?", text))
    for number, text in enumerate(rng.sample(short, N_ANSWERS)):
        yield unmarked(f"answer-{number}", re.sub(r"(.*?)([.!]?)$", r"{c1 \1}\2", text, count=1))
    fillers = sorted({text for survey in surveys for text in survey["filler"]})
    yield from (Document(f"filler-{number}", text) for number, text in enumerate(rng.sample(fillers, N_FILLERS)))


def reported(judgments: Sequence[Document], rng: random.Random) -> Iterator[Document]:
    """Claims put into any mouth, so that the actor is read from who is said to speak, not from what they say."""
    claims = sorted({d.text[s.start : s.end] for d in judgments for s in d.spans if s.label == "claim"})
    claims = [claim for claim in claims if claim[0].islower() and len(claim.split()) < 18 and not {*"\n{}"} & {*claim}]
    for number in range(N_REPORTS):
        paragraphs, ids = [], count(1)
        for place in range(rng.randint(1, 4)):
            actor = rng.choice([*SPEAKERS, "applicant", "government", "court"])
            verbs = FINDS if actor == "court" else ARGUES
            frames = [f"{rng.choice(SPEAKERS[actor])} {rng.choice(verbs)} that"]
            frames += [f"{rng.choice(['It', 'They'][: 2 - (actor == 'court')])} further {rng.choice(verbs)} that"] * (
                rng.random() < 0.3
            )
            said = [f"{frame} {{c{next(ids)}@{actor} {rng.choice(claims)}}}." for frame in frames]
            paragraphs.append(f"{number % 70 + place + 1}. " * (number % 3 > 0) + " ".join(said))
        yield unmarked(f"report-{number}", rng.choice(["\n", "\n", " "]).join(paragraphs))


def joined(id_: str, documents: Sequence[Document], between: str) -> Document:
    text, spans, relations = "", [], []
    for number, document in enumerate(documents):
        for span in document.spans:
            fragments = tuple((len(text) + start, len(text) + end) for start, end in span.fragments)
            spans.append(replace(span, id=f"{span.id}-{number}", fragments=fragments))
        for link in document.relations:
            relations.append(
                Relation(f"{link.id}-{number}", link.label, f"{link.source}-{number}", f"{link.target}-{number}")
            )
        text += document.text.rstrip() + between
    return Document(id_, text, tuple(spans), tuple(relations))


def mixed(documents: Sequence[Document], rng: random.Random) -> Iterator[Document]:
    """Some alone and some strung together, so that neither a text's length nor its neighbours give its labels away."""
    left = rng.sample(documents, len(documents))
    while left:
        size = rng.choice((1, 1, 1, 2, 3, 5))
        yield joined(left[0].id.replace("/", "-"), left[:size], rng.choice(["\n\n", " "]))
        left = left[size:]


def main(public: Path, out: Path) -> None:
    rng, comments = random.Random(0), read_corpus([public / "cdcp/comments"])
    kinds = {name: made_up(name) for name in ("everyday", "objections", "judgments", "requests", "plain", "formal")}
    kinds["comments"] = [d for d in comments.documents if comments.parts[d.id] == "train"]
    dev = [document for documents in kinds.values() for document in documents[EVERY_TENTH]]
    for documents in kinds.values():
        del documents[EVERY_TENTH]
    train = [document for document in judgments(public) if TEST_JUDGMENT not in document.id]
    train += kinds["judgments"]
    train += [*reported(train, rng), *kinds["everyday"], *kinds["objections"]]
    train += mixed([*kinds["comments"], *kinds["plain"], *kinds["formal"], *kinds["requests"], *answers(rng)], rng)
    folders = {
        "corpus/train": train,
        "corpus/dev": dev,
        "held-out/everyday": made_up("held-out-everyday"),
        "held-out/plain": made_up("held-out-plain"),
        "held-out/judgment": read_corpus((public / "echr/judgments").glob(f"*{TEST_JUDGMENT}*.ann")).documents,
        "held-out/comments": [d for d in comments.documents if comments.parts[d.id] == "test"],
    }
    for folder, documents in folders.items():
        write_brat([replace(d, id=d.id.replace("/", "-")) for d in documents], out / folder)
        print(f"{folder}: {len(documents)} documents, {sum(len(d.text.split()) for d in documents):,} words")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
