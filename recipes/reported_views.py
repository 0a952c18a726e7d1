"""Put statements into any mouth, to be denied, endorsed or left. So voice and rejection are read from the frame."""

import random
import re
import tomllib
from collections.abc import Iterator, Sequence

from marked_texts import like, unmarked, with_attributes
from prepare_matcher_data import OWN_DATA

from argora._records.documents import Document
from argora._training.tagger.encoder_examples import UNKNOWN_VALUE

FRAMES = tomllib.loads((OWN_DATA / "made-up/mining/reports.toml").read_text("utf-8"))


class Writer:
    """Writes marked sentences about the statements of some documents."""

    def __init__(self, documents: Sequence[Document], rng: random.Random, longest: int = 20) -> None:
        said = {d.text[s.start : s.end] for d in documents for s in d.spans if "main" not in s.attributes}
        plain = sorted(text for text in said if re.fullmatch(rf"(?:[^\s{{}}\[\]§]+ ){{4,{longest - 1}}}\w+", text))
        openings = {text.split()[0] for text in plain if text[0].islower()} - {"see", "please"}
        self.statements = [text[0].lower() + text[1:] for text in plain if text.split()[0].lower() in openings]
        self.pick = rng.choice

    def framed(self, frames: str, mark: str, speaker: str = "", statement: str = "") -> str:
        frame = self.pick(FRAMES[frames])
        parts = {"S": speaker, "X": f"{{{mark}{'>' * (frame.find('X') < frame.find(' S') and mark.endswith('@'))} "}
        parts["X"] += f"{statement or self.pick(self.statements)}}}"
        sentence = re.sub(r"\b[SX]\b", lambda slot: parts[slot[0]], frame)
        return re.sub(r"^(\[\[\^?|\{\S+ )?(.)", lambda start: (start[1] or "") + start[2].upper(), sentence)

    def reply(self, frames: str, mark: str) -> str:
        return self.pick(FRAMES[frames]).replace("{", f"{{{mark} ")

    def opinion(self, n: int) -> str:
        """Ids begin at `n`."""
        kind = self.pick(["denied"] * 5 + ["agreed", "agreed", "left", "dismissed", "asserted", "asserted", "negated"])
        if kind == "negated":
            return f"{{c{n} {self.pick(FRAMES['negated']).replace('X', self.pick(self.statements))}}}."
        if kind in ("dismissed", "asserted"):
            return self.framed(kind, f"c{n}~@?" if kind == "dismissed" else f"c{n}")
        flag, speaker = "~" * (kind == "denied"), self.pick([f"[[{self.pick(FRAMES['people'])}]]", ""])
        view = self.framed("said" if speaker else "rumoured", f"c{n}{flag}@{'' if speaker else '?'}", speaker)
        if kind == "denied":
            reason = self.pick(["", " " + self.framed("asserted", f"p{n + 2}>c{n + 1}")])
            return f"{view} {self.reply('denials', f'c{n + 1}!c{n}')}{reason}"
        return f"{view} {self.pick(FRAMES['agreements'])}" if kind == "agreed" else view

    def ruling(self, n: int) -> str:
        frames = self.pick(["held"] * 3 + ["submitted"] * 6 + ["unnamed"])
        outcome = self.pick(["overruled", "overruled", "retorted", "retorted", "upheld", ""])
        lower, party = self.pick(FRAMES["lower_courts"]), self.pick(FRAMES["parties"])
        flag, voice = "~" * (outcome in ("overruled", "retorted")), "@?" if frames == "unnamed" else "@"
        said = [self.framed(frames, f"c{n}{flag}{voice}", f"[[^{lower}]]" if frames == "held" else f"[[{party}]]")]
        for more in range(self.pick([0, 0, 1, 2])):
            said.append(
                self.framed("held_further" if frames == "held" else "continued", f"p{n + 1 + more}>c{n}{voice}")
            )
        opening = self.pick(["", "", f"\n{n + 1}. "])
        if outcome == "retorted":
            said.append(opening + self.framed(outcome, f"c{n + 4}!c{n}"))
        elif outcome:
            said.append(opening + self.reply(outcome, f"c{n + 4}!c{n}"))
        if outcome:
            said.append(self.framed("reasoned", f"p{n + 5}>c{n + 4}" if flag else f"p{n + 5}"))
        if self.pick([True, False]):
            said.append(f"\n{n + 2}. " + self.reasoning(n + 6, lower, party))
        return " ".join(said).replace(" \n", "\n")

    def reasoning(self, n: int, lower: str, party: str) -> str:
        """The court's own words, though they name others."""
        aside = self.pick(["", like("A", self.pick(FRAMES["recited"]).replace("S ", f"{party} ")) + "\n"])
        finding = self.pick(FRAMES["endorsed"]).replace("S ", f"{lower} ").replace("X", self.pick(self.statements))
        conclusion = self.framed("observed", f"c{n + 1}", statement=self.pick([finding, ""]))
        return f"{aside}{self.framed('observed', f'p{n}>c{n + 1}')} {conclusion}"

    def requests(self, n: int) -> str:
        bullets = self.pick([("(a)", "(b)"), ("1.", "2."), ("-", "-"), ("•", "•")])
        items = [f"{bullet} {{c{n + i} {self.pick(FRAMES['requests'])}}}" for i, bullet in enumerate(bullets)]
        return f"{self.pick(FRAMES['lead_ins'])}\n{items[0]}; and\n{items[1]}."


def opinions(sources: Sequence[Document], count: int, rng: random.Random) -> Iterator[Document]:
    writer = Writer(sources, rng)
    for number in range(count):
        parts = [writer.opinion(10 * n) for n in range(rng.choice([1, 1, 2, 3]))]
        marked = rng.choice(["\n", " "]).join(parts) + f"\n{writer.requests(90)}" * (rng.random() < 0.12)
        document = unmarked(f"opinion-{number}", marked)
        yield with_attributes(document, lambda span: {} if "rejected" in span.attributes else {"main": UNKNOWN_VALUE})


def rulings(sources: Sequence[Document], count: int, rng: random.Random) -> Iterator[Document]:
    writer = Writer(sources, rng, longest=28)
    for number in range(count):
        parts = [writer.ruling(10 * n) for n in range(1, rng.randint(2, 3))]
        parts += [writer.framed("concluding", "c90*", statement=rng.choice(FRAMES["disposals"]))] * (number % 2)
        numbered = [f"{10 * n}. " * (number % 3 > 0) + part for n, part in enumerate(parts, start=1)]
        yield unmarked(f"judgment-ruling-{number}", "\n".join(numbered))


def short_arguments(sources: Sequence[Document], count: int, rng: random.Random) -> Iterator[Document]:
    """One claim and one premise, so that a text of two parts is not always a view and its denial."""
    pairs = []
    for document in sources:
        said = {
            s.id: (s.label, document.text[s.start : s.end]) for s in document.spans if "rejected" not in s.attributes
        }
        pairs += [
            (link.label, said[link.target][1], said[link.source][1])
            for link in document.relations
            if [said.get(end, [""])[0] for end in (link.target, link.source)] == ["claim", "premise"]
        ]
    for number, (relation, claim, premise) in enumerate(rng.sample(pairs, count)):
        frames, link = ("reasons", ">") if relation == "Support" else ("concessions", "!")
        parts = {"C": f"{{c1* {lowered(claim)}}}", "P": f"{{p2{link}c1 {lowered(premise)}}}"}
        marked = re.sub(r"\b[CP]\b", lambda slot, parts=parts: parts[slot[0]], rng.choice(FRAMES[frames]))
        yield unmarked(f"short-{number}", re.sub(r"(?:^|\. )\{\S+ .", lambda s: s[0][:-1] + s[0][-1].upper(), marked))


def lowered(text: str) -> str:
    return text if text.startswith("I ") else text[0].lower() + text[1:]


def verdicts(sources: Sequence[Document], count: int, rng: random.Random) -> Iterator[Document]:
    """A view and what the writer thinks of it, in one sentence."""
    writer = Writer(sources, rng)
    for number in range(count):
        said = writer.framed("debunked", "c1~@?") if number % 3 else writer.framed("confirmed", "c1*")
        reason = writer.framed("reasoned", "p2!c1" if number % 3 else "p2>c1")
        yield unmarked(f"verdict-{number}", rng.choice([said, f"{said} {reason}"]))
