"""Say whose view each span is: the writer's, or that of someone whom the text names."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from argora._mining.naming import STRASBOURG_PARTIES, UNNAMED, Speakers, View
from argora._mining.texts import Text
from argora._models.taggers.encoder_tagger import Found, Parse
from argora._models.taggers.outline import outline_of
from argora._models.taggers.speakers import AUTHOR, COURT, LOWER_COURT, NAMED, OTHER, PARTY
from argora._models.taggers.zoner import load_zoner
from argora._records.arguments import VOICE

SEPARATE = "separate opinion"
_ZONE_VOICES = {COURT: COURT, LOWER_COURT: LOWER_COURT}
_QUOTES = {"“": "”", '"': '"', "‘": "’", "'": "'"}
_LONGEST_QUOTATION = 30
"""In paragraphs."""
_LAW_HEADING = re.compile(r"(?:AS TO )?THE LAW")
_SEPARATE_HEADING = re.compile(
    r"[A-Z ,]*(?:DISSENTING|CONCURRING|SEPARATE) OPINION\b.*|.{3,150}[,(] ?(?:dissenting|concurring)[\w ]{0,40}[ .:)]*"
)


def views_of(text: Text, parse: Parse, spans: Sequence[Found]) -> list[View]:
    """For a tagger that knows voices. A text has one writer, so its spans vote on whether that is a court."""
    chances = [defaultdict(float, span.chances[VOICE]) for span in spans]
    writer = COURT if sum(chance[COURT] - chance[AUTHOR] for chance in chances) > 0 else AUTHOR
    speakers, own, views = Speakers(text, parse.speakers, writer), View(writer, writer), list[View]()
    quoted = _quoted(text, speakers)
    paragraphs = (np.searchsorted(text.outline.edges, [span.first for span in spans], side="right") - 1).tolist()
    for index, (span, chance) in enumerate(zip(spans, chances, strict=True)):
        voice = max((*NAMED, OTHER), key=chance.__getitem__)
        is_denied = writer == AUTHOR and "rejected" in span.attributes
        gap = paragraphs[index] - paragraphs[index - 1]
        since = max(spans[index - 1].last, int(text.outline.edges[paragraphs[index]]))
        goes_on = index > 0 and voice != OTHER and not speakers.is_named_near(since, span)
        if paragraphs[index] in quoted:
            views.append(quoted[paragraphs[index]])
        elif chance[AUTHOR] + chance[COURT] >= 0.5 and not is_denied:
            views.append(own)
        elif (
            goes_on
            and (views[-1].is_own or paragraphs[index - 1] in quoted)
            and span.lead == span.first
            and not is_denied
        ):
            views.append(own)  # Nothing here says that the speaker has changed.
        elif goes_on and not views[-1].is_own and (gap == 0 or (gap == 1 and views[-1].voice == voice)):
            views.append(views[-1])
        else:
            views.append(speakers.holder(span, voice, int(text.outline.edges[max(0, paragraphs[index] - 1)])))
    if writer == AUTHOR:
        return views
    if speakers.are_strasbourgs and "Convention" in text.document.text:
        views = _zoned(text, spans, views, speakers)
    return _with_separate_opinions(text, spans, views)


def _quoted(text: Text, speakers: Speakers) -> dict[int, View]:
    """By paragraph: those of a quotation that a colon introduces. It is the view of whoever is named there."""
    paragraphs, edges, found = text.outline.paragraphs, text.outline.edges.tolist(), dict[int, View]()
    for first in range(1, len(paragraphs)):
        if paragraphs[first - 1].words[-1] in ":–-" and (closing := _QUOTES.get(paragraphs[first].words[0])):
            ends = (
                n for n in range(first, len(paragraphs))[:_LONGEST_QUOTATION] if closing in paragraphs[n].words[-3:]
            )
            holder = speakers.of_sentence(edges[first] - 1) or UNNAMED
            found |= dict.fromkeys(range(first, next(ends, first) + 1), holder)
    return found


def _zoned(text: Text, spans: Sequence[Found], views: Sequence[View], speakers: Speakers) -> list[View]:
    """The zoner has read only what follows the heading "THE LAW". Within the court's zone, it may restate a party."""
    paragraphs = text.outline.paragraphs
    begin = next((n for n, (words, _) in enumerate(paragraphs) if _LAW_HEADING.fullmatch(" ".join(words))), 0)
    zones, edge, zoned = load_zoner().zones(outline_of(paragraphs[begin:])), text.outline.edges[begin], []
    for span, view in zip(spans, views, strict=True):
        sentence = int(np.searchsorted(zones.edges, (span.first + span.last) // 2 - edge, side="right")) - 1
        if sentence >= 0 and zones.is_argument[sentence]:
            actor = zones.actors[sentence]
            is_named = not view.is_own and view.actor not in (OTHER, *STRASBOURG_PARTIES.values())
            is_restated = actor == COURT and not view.is_own and speakers.of_sentence(span.first)
            if not is_restated:
                name = view.actor if is_named and actor in (OTHER, LOWER_COURT) else actor.replace("-", " ")
                view = View(_ZONE_VOICES.get(actor, PARTY), name)
            view = view._replace(legal_type=zones.types[sentence])
        zoned.append(view)
    return zoned


def _with_separate_opinions(text: Text, spans: Sequence[Found], views: Sequence[View]) -> list[View]:
    """What a judge adds under such a heading, once the court has decided, is not the court's view."""
    decided = next((span.last for span in spans if "main" in span.attributes), 0)
    for edge, row in zip(text.outline.edges.tolist(), text.rows, strict=False):
        if 0 < decided <= edge and _SEPARATE_HEADING.fullmatch(text.document.text, row[0][0], row[-1][1]):
            separate = View(PARTY, SEPARATE)
            return [separate if v.is_own and s.first >= edge else v for s, v in zip(spans, views, strict=True)]
    return list(views)
