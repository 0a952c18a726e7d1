"""Say whose view each span is: the writer's, or that of someone whom the text names."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from argora._mining.texts import Text
from argora._models.taggers.encoder_tagger import Found, Parse
from argora._models.taggers.outline import outline_of
from argora._models.taggers.speakers import AUTHOR, COURT, LOWER_COURT, NAMED, OTHER, OWN, PARTY, Speaker
from argora._models.taggers.zoner import load_zoner
from argora._records.arguments import VOICE

SEPARATE = "separate opinion"
_STRASBOURG = {"applicant": "applicant", "applicants": "applicant", "government": "government"}
_ZONE_VOICES = {COURT: COURT, LOWER_COURT: LOWER_COURT}
_NO_NAME = re.compile(r"(?:the|an?|s?he|it|they|we|i|you|his|her|its|their|this|that|mrs?|ms|miss|dr|\W*)", re.I)
_COUNSEL = re.compile(r"(?:Mrs?|Ms|Miss|Sir|Dr)\.? (?:\S+ )*?(\S+)(?: [QKS]C)?")
_ACTS_FOR = (
    r"(?: [QKS]C)?(?:(?:,| and)(?: [A-Z]\S+){2,4})*(?: \([^()]{0,150}\))?,?(?: of)?(?: [Cc]ounsel)?"
    r"(?:(?: who)?(?: has| also)? (?:appear|act)\w*)? (?:for|on behalf of) "
)
_PARTY = r"((?:the )?[A-Z][\w-]*(?: (?:of )?[A-Z][\w-]*)*|the \w+)"
_LAW_HEADING = re.compile(r"(?:AS TO )?THE LAW")
_SEPARATE_HEADING = re.compile(
    r"[A-Z ,]*(?:DISSENTING|CONCURRING|SEPARATE) OPINION\b.*|.{3,150}[,(] ?(?:dissenting|concurring)[\w ]{0,40}[ .:)]*"
)


class View(NamedTuple):
    """`voice` is the kind of holder, and `actor` their name. Only a Strasbourg judgment has legal types."""

    voice: str
    actor: str
    legal_type: str | None = None

    @property
    def is_own(self) -> bool:
        return self.voice in OWN


def views_of(text: Text, parse: Parse, spans: Sequence[Found]) -> list[View]:
    """For a tagger that knows voices. A text has one writer, so its spans vote on whether that is a court."""
    chances = [defaultdict(float, span.chances[VOICE]) for span in spans]
    writer = COURT if sum(chance[COURT] - chance[AUTHOR] for chance in chances) > 0 else AUTHOR
    speakers, views = _Speakers(text, parse.speakers, writer), []
    for span, chance in zip(spans, chances, strict=True):
        is_denied = writer == AUTHOR and "rejected" in span.attributes
        if chance[AUTHOR] + chance[COURT] >= 0.5 and not is_denied:
            views.append(View(writer, writer))
        else:
            views.append(speakers.holder(span, max((*NAMED, OTHER), key=chance.__getitem__)))
    if writer == AUTHOR:
        return views
    if speakers.are_strasbourgs and "Convention" in text.document.text:
        views = _zoned(text, spans, views, speakers)
    return _with_separate_opinions(text, spans, views)


class _Speakers:
    """Each has one name and one voice throughout a text, however its mentions differ."""

    def __init__(self, text: Text, speakers: Sequence[Speaker], writer: str) -> None:
        words, whole = text.words, text.document.text
        said = {one: " ".join(whole[words[one.first][0] : words[one.last - 1][1]].split()) for one in speakers}
        said = {
            one: re.sub(r"^The\b", "the", re.sub(r"['’]s?$|^\W+|[^\w.)]+$", "", name)) for one, name in said.items()
        }
        keys = {one: name_key(name) for one, name in said.items() if not _NO_NAME.fullmatch(name)}
        names, voices = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
        for one, key in keys.items():
            names[key][said[one]] += 1
            voices[key][one.voice if writer == COURT else PARTY] += 1
        known = {
            key: View(max(voices[key], key=voices[key].__getitem__), names[key].most_common(1)[0][0]) for key in names
        }
        if writer == COURT:
            known |= {key: View(PARTY, name) for key, name in _STRASBOURG.items() if key in known}
            known |= {key: client for key, view in known.items() if (client := _client(view, known, whole))}
        self._starts, self._views = [one.first for one in keys], [known[key] for key in keys.values()]
        self._edges = np.append(text.outline.sentences, len(words)).tolist()
        self._latest: dict[str, list[int]] = {voice: [] for voice in NAMED}
        for index, view in enumerate(self._views):
            self._latest[view.voice].append(index)

    @property
    def are_strasbourgs(self) -> bool:
        """Whether most who argue are called the applicant or the Government."""
        parties = [view.actor.split()[-1].casefold() for view in self._views if view.voice == PARTY]
        return 2 * sum(name in _STRASBOURG for name in parties) > len(parties) and "government" in parties

    def in_sentence(self, span: Found) -> View | None:
        """The speaker named last before the span, or else first after that."""
        sentence = bisect_right(self._edges, span.first)
        first, last = (bisect_left(self._starts, edge) for edge in self._edges[sentence - 1 : sentence + 1])
        return self._views[max(first, bisect_left(self._starts, span.first) - 1)] if first < last else None

    def holder(self, span: Found, voice: str) -> View:
        """Whoever its sentence names. Failing that, a view goes on in the name that was last given for its voice."""
        if named := self.in_sentence(span):
            return named
        theirs = self._latest.get(voice, [])
        if n_before := bisect_left(theirs, bisect_left(self._starts, span.first)):
            return self._views[theirs[n_before - 1]]
        return View(OTHER, OTHER)


def name_key(name: str) -> str:
    """The same for "The Council" and "council"."""
    return re.sub(r"^the |\.| [qks]c$", "", name.replace("_", " ").casefold())


def _client(speaker: View, known: dict[str, View], text: str) -> View | None:
    """After "Ms Roe, for the tenant", what Ms Roe says is the tenant's view."""
    if not (counsel := _COUNSEL.fullmatch(speaker.actor)):
        return None
    surname = re.escape(counsel[1])
    found = re.search(surname + _ACTS_FOR + _PARTY, text)
    found = found or re.search(rf"(?:For|On behalf of) {_PARTY},? (?:[A-Z]\S+ ){{1,2}}{surname}", text)
    return known.get(name_key(found[1]), View(PARTY, found[1])) if found else None


def _zoned(text: Text, spans: Sequence[Found], views: Sequence[View], speakers: _Speakers) -> list[View]:
    """The zoner has read only what follows the heading "THE LAW". Within the court's zone, it may restate a party."""
    paragraphs = text.outline.paragraphs
    begin = next((n for n, (words, _) in enumerate(paragraphs) if _LAW_HEADING.fullmatch(" ".join(words))), 0)
    zones, edge, zoned = load_zoner().zones(outline_of(paragraphs[begin:])), text.outline.edges[begin], []
    for span, view in zip(spans, views, strict=True):
        sentence = int(np.searchsorted(zones.edges, (span.first + span.last) // 2 - edge, side="right")) - 1
        if sentence >= 0 and zones.is_argument[sentence]:
            actor = zones.actors[sentence]
            is_named = not view.is_own and view.actor not in (OTHER, *_STRASBOURG.values())
            is_restated = actor == COURT and not view.is_own and speakers.in_sentence(span)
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
