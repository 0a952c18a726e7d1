"""Write the bundled tagger's corpus as brat files.

    python recipes/prepare_tagger_data.py PUBLIC_DATA TEACHER OUT

PUBLIC_DATA holds the folders that `argora data` writes for echr, rmu-echr and cdcp. TEACHER is the encoder tagger that
marks the text of rmu-echr. OUT/corpus gets train and dev. OUT/second is for a last, gentler round, with more short
texts. OUT/held-out gets a folder for each kind of text that training never sees.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from marked_texts import made_up, mixed, renamed, unmarked, with_attributes, with_stances
from prepare_matcher_data import HELD_OUT_SUBJECTS, OWN_DATA, records
from reported_views import FRAMES, opinions, rulings, short_arguments, verdicts
from strasbourg_judgments import annotated, in_first_person, self_trained, towards_holdings
from train_zoner import decisions

from argora._inputs.corpora.brat import write_brat
from argora._inputs.corpora.reader import read_corpus
from argora._models.taggers.loading import load_tagger
from argora._models.taggers.speakers import AUTHOR, LOWER_COURT, PARTY
from argora._records.arguments import VOICE
from argora._records.documents import Document, Span
from argora._training.tagger.encoder_examples import UNKNOWN_VALUE

TEST_JUDGMENT = "BARCZA"
EVERY_TENTH = slice(None, None, 10)
N_ANSWERS, N_FILLERS, N_OPINIONS, N_RULINGS, N_EXCERPTS = 300, 100, 450, 420, 120
N_SHORT, N_VERDICTS = 450, 300
N_COPIES = 2
"""Of the kinds of text that there are fewest of, with other names in each."""
DEMAND = re.compile(r"(?i)\b(?:should|must|needs? to|ought|please|recommend|suggest|urge)\b")
LITIGANTS = {PARTY: FRAMES["parties"], LOWER_COURT: FRAMES["lower_courts"]}
ESSAYS, JUDGMENTS = ("everyday", "objections", "opinions", "exam-essays"), ("judgments", "appeals")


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


def without_thesis(document: Document) -> Document:
    """For a text in which nobody marked one. It is among the claims that support nothing, and a demand if any is."""
    linked, support = {link.source for link in document.relations}, Counter(r.target for r in document.relations)
    roots = [span for span in document.spans if span.label == "claim" and span.id not in linked]
    likely = [span for span in roots if DEMAND.search(document.text, span.start, span.end)] or roots
    best = max(likely, key=lambda span: support[span.id], default=None)

    def more(span: Span) -> dict[str, str | None]:
        if span == best and (support[span.id] > 1 or len(likely) == 1):
            return {VOICE: AUTHOR, "main": None}
        return {VOICE: AUTHOR} | dict.fromkeys(
            ["main"] * (span in likely) + ["Stance"] * (span in roots), UNKNOWN_VALUE
        )

    return with_attributes(document, more)


def main(public: Path, teacher: Path, out: Path) -> None:
    rng, comments = random.Random(0), read_corpus([public / "cdcp/comments"])
    kinds = {name: made_up(name) for name in ("plain", "formal")}
    kinds |= {name: list(map(towards_holdings, made_up(name))) for name in JUDGMENTS}
    kinds |= {name: list(map(with_stances, made_up(name))) for name in ESSAYS}
    kinds["requests"] = list(map(without_thesis, made_up("requests")))
    kinds["comments"] = [without_thesis(d) for d in comments.documents if comments.parts[d.id] == "train"]
    dev = [document for documents in kinds.values() for document in documents[EVERY_TENTH]]
    for documents in kinds.values():
        del documents[EVERY_TENTH]

    essays, judgments = ([document for name in names for document in kinds[name]] for names in (ESSAYS, JUDGMENTS))
    train = [document for document in annotated(public) if TEST_JUDGMENT not in document.id]
    excerpts = list(self_trained(rng.sample(decisions(public)["train"], N_EXCERPTS), load_tagger(teacher), rng))
    train += [renamed(in_first_person(d, rng), LITIGANTS, rng) if n % 4 else d for n, d in enumerate(excerpts)]
    train += [*essays, *judgments, *opinions(essays, N_OPINIONS, rng)]
    train += map(towards_holdings, rulings([*judgments, *excerpts], N_RULINGS, rng))
    for copy in range(1, N_COPIES + 1):
        again = [renamed(document, LITIGANTS, rng) for document in kinds["appeals"]] + kinds["exam-essays"]
        again += [renamed(document, {PARTY: FRAMES["people"]}, rng) for document in kinds["opinions"]]
        train += [replace(document, id=f"{document.id}-copy-{copy}") for document in again]
    short = [*kinds["requests"], *map(without_thesis, answers(rng))]
    train += mixed([*kinds["comments"], *kinds["plain"], *kinds["formal"], *short], rng)
    second = [
        *rng.sample(train, len(train) // 4),
        *short_arguments(essays, N_SHORT, rng),
        *verdicts(essays, N_VERDICTS, rng),
    ]
    second += [replace(document, id=f"{document.id}-last") for document in again]
    folders = {
        "second/train": second,
        "second/dev": dev,
        "corpus/train": train,
        "corpus/dev": dev,
        "held-out/everyday": list(map(with_stances, made_up("held-out-everyday"))),
        "held-out/plain": made_up("held-out-plain"),
        "held-out/judgment": read_corpus((public / "echr/judgments").glob(f"*{TEST_JUDGMENT}*.ann")).documents,
        "held-out/comments": [d for d in comments.documents if comments.parts[d.id] == "test"],
    }
    for folder, documents in folders.items():
        write_brat([replace(d, id=d.id.replace("/", "-")) for d in documents], out / folder)
        print(f"{folder}: {len(documents)} documents, {sum(len(d.text.split()) for d in documents):,} words")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
