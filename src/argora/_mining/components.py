"""Turn what the encoder tagger found in a text into components and links."""

import re
from collections.abc import Iterator, Sequence

from argora._mining.positions import STANCE, positions_of
from argora._mining.sequences import usual_label
from argora._mining.texts import Text
from argora._mining.voices import views_of
from argora._models.taggers.encoder_tagger import Found, Parse
from argora._models.taggers.speakers import knows_voices
from argora._records.arguments import FLAGS, LEGAL_TYPE, VOICE, Component, Link
from argora._records.documents import Range

Structure = tuple[tuple[Component, ...], tuple[Link, ...]]

_LONGEST_LEAD_IN = 4
_STUB = re.compile(r"[A-Za-z]{1,4}(?: [a-z]{1,4})? [a-z]")
_BECAUSE = re.compile(r"[\s,]*(?:because|since|as)\s+", re.IGNORECASE)


def structure_of(text: Text, parse: Parse) -> Structure:
    words, spans = text.words, settled(text, parse)
    components = [_component(f"T{number}", span, text.document.text, words) for number, span in enumerate(spans, 1)]
    links = (
        Link(component.id, components[link.target].id, link.relation, round(link.score, 3))
        for component, span in zip(components, spans, strict=True)
        if (link := span.link)
    )
    return tuple(components), tuple(links)


def settled(text: Text, parse: Parse) -> list[Found]:
    """The spans that say something. If the tagger knows voices, they get actors, flags and links that agree.

    A span keeps its stance only if its link stands for that.
    """
    spans = list(_statements(text.document.text, text.words, parse.spans))
    if not spans or not knows_voices(spans[0].chances.get(VOICE, ())):
        return spans
    spans = list(_with_reasons(text.document.text, text.words, spans))
    views = views_of(text, parse, spans)
    positions, found = positions_of(spans, views), []
    for index, (span, view) in enumerate(zip(spans, views, strict=True)):
        link = positions.links.get(index)
        is_stance = link and link != span.link and link.target in positions.main
        stale = (*FLAGS, *[STANCE] * (not is_stance))
        attributes = {name: value for name, value in span.attributes.items() if name not in stale}
        attributes |= {"actor": view.actor, VOICE: view.voice} | (
            {LEGAL_TYPE: view.legal_type} if view.legal_type else {}
        )
        attributes |= {flag: "true" for flag in FLAGS if index in getattr(positions, flag)}
        found.append(span._replace(attributes=attributes, link=link))
    return found


def component_type(label: str) -> str:
    return usual_label(label) or label


def _statements(text: str, words: Sequence[Range], spans: Sequence[Found]) -> Iterator[Found]:
    """The spans that say something, with their links renumbered."""
    kept = [index for index, span in enumerate(spans) if _says_something(text, words, span)]
    places = {index: place for place, index in enumerate(kept)}
    for span in (spans[index] for index in kept):
        link = span.link
        yield span._replace(link=link._replace(target=places[link.target]) if link and link.target in places else None)


def _with_reasons(text: str, words: Sequence[Range], spans: Sequence[Found]) -> Iterator[Found]:
    """In "X, because Y", Y supports X. The network can take it for an attack when their words pull opposite ways."""
    for index, span in enumerate(spans):
        is_next = span.link and span.link.target == index - 1
        if (
            is_next
            and span.link
            and _BECAUSE.fullmatch(text, words[spans[index - 1].last - 1][1], words[span.first][0])
        ):
            span = span._replace(link=span.link._replace(relation="support"))
        yield span


def _says_something(text: str, words: Sequence[Range], span: Found) -> bool:
    """Not a lead-in to a list, such as "The Court should:", nor a stub, such as "This is" before "because"."""
    start, end = words[span.first][0], words[span.last - 1][1]
    ending = text[end - 1 : end + 4].replace(" ", "").replace("\r", "\n")
    leads_in = span.last - span.first <= _LONGEST_LEAD_IN and ":\n" in ending[:3]
    return any(map(str.isalpha, text[start:end])) and not leads_in and not _STUB.fullmatch(text, start, end + 2)


def _component(id_: str, span: Found, text: str, words: Sequence[Range]) -> Component:
    if text[slice(*words[span.last - 1])] in "([" and span.last - span.first > 1:  # It opens what follows.
        span = span._replace(
            last=span.last - 1, weights=span.weights[:-1], context=span.context + float(span.weights[-1])
        )
    start, end = words[span.first][0], words[span.last - 1][1]
    weights = zip(words[span.lead : span.last], span.weights.astype(float).round(3).tolist(), strict=True)
    actor, shown_apart = span.attributes.get("actor"), ("actor", *FLAGS, *[STANCE] * (VOICE in span.attributes))
    return Component(
        id=id_,
        type=component_type(span.label),
        start=start,
        end=end,
        score=round(span.score, 3),
        text=text[start:end],
        actor=actor and actor.replace("_", " "),
        main="main" in span.attributes or component_type(span.label) == "major-claim",
        rejected="rejected" in span.attributes,
        attributes={name: value for name, value in span.attributes.items() if name not in shown_apart},
        words=tuple((*word, weight) for word, weight in weights),
        context=round(span.context, 3),
    )
