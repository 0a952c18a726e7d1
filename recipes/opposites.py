"""Generate pairs of opposite opinions from data/made-up/opposite-patterns.toml.

A pair is {"one": [wordings], "other": [wordings]}, as in data/made-up/opposites.jsonl.
"""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Sides = tuple[list[str], list[str]]

PATTERNS = tomllib.loads((Path(__file__).parent.parent / "data/made-up/opposite-patterns.toml").read_text("utf-8"))
WORDINGS = 3


def items(listed: str) -> list[str]:
    return listed.split(", ")


def fill(patterns: Iterable[str], x: str, **words: str) -> list[str]:
    plural = re.search(r"[^s]s$", x)
    verbs = {"is": "are", "was": "were", "has": "have"} if plural else {"is": "is", "was": "was", "has": "has"}
    return [pattern.format(x=x, **verbs, **words) for pattern in patterns]


def amounts(table: dict[str, Any]) -> Iterator[Sides]:
    counted = {"few": "few", "fewer": "fewer", "many": "many", "number": "number"}
    uncounted = {"few": "little", "fewer": "less", "many": "much", "number": "amount"}
    for kind, words in (("things", counted), ("stuff", uncounted)):
        for x in items(table[kind]) * 2:
            yield fill(table["more"], x, **words), fill(table["less"], x, **words)


def levels(table: dict[str, Any]) -> Iterator[Sides]:
    for x in items(table["things"]) * 4:
        yield fill(table["up"], x), fill(table["down"], x)


def actions(table: dict[str, Any]) -> Iterator[Sides]:
    for verb, opposite, objects in table["verbs"]:
        for x in items(objects):
            do, dont = (fill(table[side], f"{verb} {x}") for side in ("do", "dont"))
            yield do, dont
            if opposite:
                undo, dont_undo = (fill(table[side], f"{opposite} {x}") for side in ("do", "dont"))
                yield undo, dont_undo
                yield do + dont_undo[:4], undo + dont[:4]
            else:
                yield do[:4], dont[:5]


def scales(table: dict[str, Any]) -> Iterator[Sides]:
    for a, b, a_er, b_er, subjects in table["ends"]:
        for x in items(subjects) * 3:
            yield fill(table["too"], x, a=a, b=b, b_er=b_er), fill(table["too"], x, a=b, b=a, b_er=a_er)


def verdicts(table: dict[str, Any]) -> Iterator[Sides]:
    def said(how: str, x: str, words: str) -> list[str]:
        return [text for word in words.split() for text in fill(table[how], x, a=word)]

    for praise, blame, subjects in table["words"]:
        for x in items(subjects):
            yield said("is", x, praise), said("is_not", x, praise) + said("is", x, blame)
            yield said("is", x, praise) + said("is_not", x, blame), said("is", x, blame)
        yield fill(table["likes"], x), fill(table["dislikes"], x)


def effects(table: dict[str, Any], rng: random.Random) -> Iterator[Sides]:
    for x in items(table["causes"]) * 3:
        for kind, good, bad in (("goods", "helps", "harms"), ("bads", "cuts", "adds")):
            y = rng.choice(items(table[kind]))
            yield fill(table[good], x, y=y), fill(table[bad], x, y=y)


def remedies(table: dict[str, Any], rng: random.Random) -> Iterator[Sides]:
    """Each pair has a complaint and a demand on one side, and contentment on the other."""

    def said(how: str, x: str, words: str) -> str:
        return rng.choice(fill(table[how], x, a=rng.choice(items(words))))

    for bad, good, wanted, verbs, subjects in table["kinds"]:
        for x in items(subjects) * 3:
            complaint = said("complaint", x, bad) if rng.random() < 0.7 else said("lack", x, good)
            content = [
                said("praise", x, good),
                said("refusal", x, verbs) if rng.random() < 0.3 else said("praise", x, good),
            ]
            yield [complaint, said("wish", x, wanted), said("demand", x, verbs)], content
    for x in items(table["ills"]) * 4:
        ill, cure, denial = (fill(table[how], x) for how in ("ill", "cure", "denial"))
        yield [rng.choice(ill), *rng.sample(cure, 2)], rng.sample(denial, 2)


def negations(statements: Iterable[str]) -> Iterator[Sides]:
    """A plain statement against itself with "not" after its first auxiliary verb."""
    for text in statements:
        verb = re.search(r"\b(?:is|are|should|would|will|was|were)\b", text)
        if verb and len(text.split()) <= 10 and not re.search(r"\b(?:no|not|never|too|and|or|that|who)\b|n't|/", text):
            yield [text] * 2, [f"{text[: verb.end()]} not{text[verb.end() :]}"] * 2


def varied(text: str, rng: random.Random) -> str:
    if rng.random() < 0.12:
        text = f"{rng.choice(items(PATTERNS['openers']))} {text}"
    if rng.random() < 0.12 and not text.endswith("?"):
        text = f"{text} {rng.choice(items(PATTERNS['closers']))}"
    return text[0].upper() + text[1:]


def generate(statements: Iterable[str]) -> list[dict[str, list[str]]]:
    rng = random.Random(0)
    pairs = [*effects(PATTERNS["effects"], rng), *negations(statements)]
    for family in (amounts, levels, actions, scales, verdicts):
        pairs += family(PATTERNS[family.__name__])
    return worded(pairs, rng)


def generate_remedies() -> list[dict[str, list[str]]]:
    rng = random.Random(0)
    return worded([*remedies(PATTERNS["remedies"], rng), *remedies(PATTERNS["remedies"], rng)], rng)


def worded(pairs: Iterable[Sides], rng: random.Random) -> list[dict[str, list[str]]]:
    return [
        {
            name: [varied(text, rng) for text in rng.sample(side, min(WORDINGS, len(side)))]
            for name, side in zip(("one", "other"), pair, strict=True)
        }
        for pair in pairs
    ]
