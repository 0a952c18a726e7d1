"""Deny, report and endorse statements by the patterns in data/made-up/denial-patterns.toml."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from frames import Frame, Record, Segment

PATTERNS = tomllib.loads((Path(__file__).parent.parent / "data/made-up/denial-patterns.toml").read_text("utf-8"))
_STATEMENT = re.compile(r"(?:[\w'’-]+ ){1,5}(?:is|are|was|were|would|will|should|can|has|have) [^.,;:?!]+\.?")
_MOST_WORDS = 14


def with_denials(frame: Frame, share: float, rng: random.Random) -> Frame:
    """With further answers, made from a `share` of its points and one-point answers that are plain statements."""
    sides = {code["id"]: code["stance"] for code in frame.codes if code["kind"] == "point"}
    said = [(code["id"], code["text"]) for code in frame.codes]
    said += [(min(one.marks), one.text) for _, (one, *more) in frame.answers if not more and len(one.marks) == 1]
    added = [
        answer
        for id_, text in said
        if id_ in sides and _STATEMENT.fullmatch(text) and len(text.split()) <= _MOST_WORDS and rng.random() < share
        for answer in _variants(id_, sides[id_], _embedded(text), rng)
    ]
    return frame._replace(answers=frame.answers + added)


def as_frame(topic: Record) -> Frame:
    """The key points of a labelled topic, without its answers."""
    plain = {"kind": "point", "parent": None}
    codes = [{"id": str(p["id"]), "text": p["text"], "stance": p["stance"] or None} for p in topic["key_points"]]
    return Frame(topic["topic"], [code | plain for code in codes], [])


def _variants(id_: str, side: int | None, text: str, rng: random.Random) -> Iterator[tuple[int | None, list[Segment]]]:
    """One that denies the statement, and for half of them one that holds it."""

    def segment(kind: str, marks: str, before: str = "", after: str = ".") -> Segment:
        wording = before + rng.choice(PATTERNS[kind]).format(text)
        return Segment(frozenset(marks.split()), (wording if before else wording[0].upper() + wording[1:]) + after)

    for holds in (False, True)[: rng.choice([1, 2])]:
        own, marks = side and (side if holds else -side), id_ if holds else f"!{id_}"
        if rng.random() < 0.6:
            yield own, [segment("endorses" if holds else "denies", marks)]
            continue
        joint = rng.choice(["", "and " if holds else "but "])
        report = segment("reports", f"~{id_}", after="," if joint else ".")
        yield (
            own,
            [report, segment("agreements", marks, joint) if holds else segment("rejections", f"R {marks}", joint)],
        )


def _embedded(text: str) -> str:
    return (text if text.startswith("I ") else text[0].lower() + text[1:]).rstrip(".")
