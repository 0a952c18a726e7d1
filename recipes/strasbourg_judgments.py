"""The two ECHR corpora in the bundled tagger's scheme.

Teruel et al. marked claims, premises and links. Habernal et al. marked only whose argument is where, so an earlier
tagger marks their text (self-training), and their labels correct it.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from marked_texts import as_value, substituted, with_attributes

from argora._inputs.corpora.reader import read_corpus
from argora._mining.texts import text_of
from argora._models.taggers.encoder_tagger import EncoderTagger
from argora._models.taggers.speakers import COURT, LOWER_COURT, OTHER, PARTY
from argora._records.arguments import VOICE
from argora._records.documents import Document, Relation, Span
from argora._training.tagger.encoder_examples import UNKNOWN_VALUE

Attributes = dict[str, str | None]

EXCERPT_CHARACTERS = 3200
NAMES = {
    "applicant": r"[Tt]he (?:(?:first|second) )?applicants?(?: company| association| union)?",
    "government": r"[Tt]he Government",
    "lower-court": r"[Tt]he (?:Commission|Chamber|(?:[A-Z]\w+ ){1,3}Court(?: of \w+)?|Court of \w+"
    r"|(?:domestic|national|trial|appellate) courts?)",
}
REPORTS = (
    r"(?:(?: \w+ly| also| further| had)? (?:\w+ed(?: out)?|held|found) that,? $"
    r"|['’]s? (?:argument|submission|contention|claim) that $)"
)
OUTCOME = re.compile(r"(?i)there has (?:\w+ )?been (?:a|no) (?:violation|breach)")


def speaker(actor: str, before: str) -> Attributes:
    """From a corpus's actor, and the text before the span."""
    if actor == "court":
        return {VOICE: COURT}
    if not (names := re.findall(NAMES.get(actor, "$^"), before)):
        return {VOICE: UNKNOWN_VALUE if actor != OTHER else PARTY, "rejected": UNKNOWN_VALUE}
    voice = LOWER_COURT if actor == "lower-court" else PARTY
    return {VOICE: voice, "actor": as_value(names[-1]), "rejected": UNKNOWN_VALUE}


def towards_holdings(document: Document) -> Document:
    """What the court says on its way to a holding is for that holding."""
    linked = {link.source for link in document.relations}
    last = max((span.start for span in document.spans if span.attributes.get("main", "") is None), default=0)

    def stance(span: Span) -> Attributes:
        if span.id in linked or "main" in span.attributes or span.attributes[VOICE] != COURT:
            return {}
        return {"Stance": "For" if span.start < last else UNKNOWN_VALUE}

    return with_attributes(document, stance)


def annotated(public: Path) -> Iterator[Document]:
    """Every annotation of Teruel et al.'s judgments. A premise has the actor of the claim that it supports."""
    for document in read_corpus([public / "echr/annotation"]).documents:
        by_id = {span.id: span for span in document.spans}
        supported = {link.source: link.target for link in document.relations if link.label in ("Support", "Citation")}
        spans = []
        for span in document.spans:
            owner, steps = span, 0
            while "ACTOR" not in owner.attributes and owner.id in supported and (steps := steps + 1) < len(by_id):
                owner = by_id[supported[owner.id]]
            actor = {"ECHR": "court", "goverment": "government"}.get(
                named := owner.attributes.get("ACTOR") or "", named
            )
            attributes = speaker(actor, document.text[: span.start])
            attributes |= {"main": None} if span.label == "major-claim" and actor == "court" else {}
            spans.append(replace(span, attributes=attributes))
        annotator, _, name = document.id.partition("/")
        yield towards_holdings(replace(document, id=f"{name}-{annotator}", spans=tuple(spans)))


def excerpt(decision: Document, rng: random.Random) -> Document:
    """It begins where a party starts to argue, or ends with a decision."""
    parties = [
        span.start
        for before, span in zip(decision.spans, decision.spans[1:], strict=False)
        if before.attributes["actor"] != span.attributes["actor"] != "court"
    ]
    endings = [s.end - EXCERPT_CHARACTERS for s in decision.spans if s.attributes.get("legal-type") == "decision"]
    start = decision.text.rfind("\n", 0, max(0, rng.choice([*parties, *endings, 0]))) + 1
    end = decision.text.find("\n", min(start + EXCERPT_CHARACTERS, len(decision.text) - 1))
    spans = [replace(span, fragments=((span.start - start, span.end - start),)) for span in decision.spans]
    return Document(f"self-trained-{decision.id.rpartition('/')[2]}", decision.text[start:end], tuple(spans))


def self_trained(decisions: Sequence[Document], teacher: EncoderTagger, rng: random.Random) -> Iterator[Document]:
    texts = [text_of(excerpt(decision, rng)) for decision in decisions]
    for (document, rows, _), parse in zip(texts, teacher.parse([text.outline for text in texts]), strict=True):
        words, spans = [word for row in rows for word in row], {}
        for index, found in enumerate(parse.spans):
            lead, start, end = words[found.lead][0], words[found.first][0], words[found.last - 1][1]
            zone = next((zone for zone in document.spans if zone.start <= (start + end) // 2 < zone.end), None)
            if zone and found.last - found.first > 2:
                attributes = corrected(document.text, lead, start, end, zone, is_claim=found.label == "claim")
                label = "claim" if attributes.get("main", "") is None else found.label
                spans[index] = Span(f"T{index + 1}", label, ((start, end),), attributes)
        links = [
            Relation(f"R{index + 1}", link.relation.capitalize(), span.id, spans[link.target].id)
            for index, span in spans.items()
            if (link := parse.spans[index].link) and link.target in spans
            if (link.relation == "support")
            == (span.attributes.get("actor") == spans[link.target].attributes.get("actor"))
        ]
        yield towards_holdings(replace(document, spans=tuple(spans.values()), relations=tuple(links)))


def corrected(text: str, lead: int, start: int, end: int, zone: Span, *, is_claim: bool) -> Attributes:
    """The corpus gives the court all of a passage in which it restates someone's view. Here the view is theirs."""
    actor = zone.attributes["actor"] or ""
    if actor != "court":
        return speaker(actor, text[:start])
    for name, pattern in NAMES.items():
        if re.search(pattern + REPORTS, text[lead:start]):
            return speaker(name, text[:start])
    if re.search(r"(?:ed|held|found) that,? $|(?:argument|submission|contention|claim) that $", text[lead:start]):
        return {VOICE: UNKNOWN_VALUE, "rejected": UNKNOWN_VALUE}
    is_decision, is_last = zone.attributes.get("legal-type") == "decision", zone.end - end < 20
    if is_last and (is_decision or OUTCOME.search(text, start, end)):
        return {VOICE: COURT, "main": None}
    return {VOICE: COURT, "main": UNKNOWN_VALUE} if is_decision and is_claim else {VOICE: COURT}


def in_first_person(document: Document, rng: random.Random) -> Document:
    """As most other courts write."""
    subject, owner, verb = rng.choice([("We", "our", "are"), ("I", "my", "am")])
    forms = {"has": "have", "is": verb, "does": "do", "dismisses": "dismiss"}

    def said(old: re.Match[str]) -> str:
        who = subject if old[1] == "T" or subject == "I" else subject.lower()
        return f"{who}{old[2] or ''} {forms.get(old[3], old[3].removesuffix('s'))}"

    document = substituted(
        document, r"\b([Tt])he Court( also| further| therefore| \w+ly)? (\w+s|will|would|must)\b", said
    )
    document = substituted(document, r"(?<=In )the Court’s", lambda _: owner)
    return substituted(document, r"(?<=the )Convention\b", lambda _: "Act")
