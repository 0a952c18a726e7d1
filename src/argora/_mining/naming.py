"""The people and bodies whose views a text reports, each under one name."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from argora._mining.texts import Text
from argora._models.taggers.encoder_tagger import Found
from argora._models.taggers.speakers import COURT, NAMED, OTHER, OWN, PARTY, Speaker

STRASBOURG_PARTIES = {"applicant": "applicant", "applicants": "applicant", "government": "government"}

_LONGEST_NAME = 120
_PROPER = r"[A-Z][\w-]*(?: (?:of )?[A-Z][\w-]*)*"
_OPENING = re.compile(r"(?:\b(?i:the|my|our|your) |\b(?:Mrs?|Ms|Miss|Dr)\.? )?$")
_AFTER_ARTICLE = re.compile(r"[Tt]he [\w-]+")
_REST = re.compile(rf"(?: (?:of )?(?!I\b){_PROPER})?")
_FRINGE = re.compile(r"^(?:.*\b[Cc]ounsel for |(?i:for|by|of|that|and) |\W+)+|['’]s?$|[^\w.)]+$|(?<=\w{4})\.$| of$")
_NO_NAME = re.compile(
    r"(?:the|an?|s?he|it|they|we|i|you|some|many|others|my|our|his|her|its|their|this|that|for|mrs?|ms|miss|dr|\W*)",
    re.I,
)
_COUNSEL = re.compile(r"(?:Mrs?|Ms|Miss|Sir|Dr)\.? (?:\S+ )*?(\S+)(?: [QKS]C)?")
_ACTS_FOR = (
    r"(?: [QKS]C)?(?:(?:,| and)(?: [A-Z]\S+){2,4})*(?: \([^()]{0,150}\))?,?(?: of)?(?: [Cc]ounsel)?"
    r"(?:(?: who)?(?: has| also)? (?:appear|act)\w*)? (?:for|on behalf of) "
)
_CLIENT = rf"((?:the )?{_PROPER}|the \w+)"


class View(NamedTuple):
    """`voice` is the kind of holder, and `actor` their name. Only a Strasbourg judgment has legal types."""

    voice: str
    actor: str
    legal_type: str | None = None

    @property
    def is_own(self) -> bool:
        return self.voice in OWN


UNNAMED = View(OTHER, OTHER)


class Speakers:
    """Each has one name and one voice throughout a text, however its mentions differ."""

    def __init__(self, text: Text, speakers: Sequence[Speaker], writer: str) -> None:
        words, whole = text.words, text.document.text
        said = {one: _name(whole, words[one.first][0], words[one.last - 1][1]) for one in speakers}
        keys = {one: name_key(name) for one, name in said.items() if not _NO_NAME.fullmatch(name)}
        names, voices = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
        for one, key in keys.items():
            names[key][said[one]] += 1
            voices[key][one.voice if writer == COURT else PARTY] += 1
        known = {key: View(voices[key].most_common(1)[0][0], names[key].most_common(1)[0][0]) for key in names}
        if writer == COURT:
            known |= {key: View(PARTY, name) for key, name in STRASBOURG_PARTIES.items()}
            known |= {key: client for key, view in known.items() if (client := _client(view, known, whole))}
            known |= {key: fuller for key in known if (fuller := _fuller(key, known))}
        self._starts, self._views = [one.first for one in keys], [known[key] for key in keys.values()]
        self._edges = np.append(text.outline.sentences, len(words)).tolist()
        self._by_voice = {voice: [n for n, view in enumerate(self._views) if view.voice == voice] for voice in NAMED}

    @property
    def are_strasbourgs(self) -> bool:
        """Whether most who argue are called the applicant or the Government."""
        parties = [view.actor.split()[-1].casefold() for view in self._views if view.voice == PARTY]
        return 2 * sum(name in STRASBOURG_PARTIES for name in parties) > len(parties) and "government" in parties

    def of_sentence(self, word: int) -> View | None:
        """The speaker that its sentence names last before this word, or else first after it."""
        sentence = bisect_right(self._edges, word)
        first, last = (bisect_left(self._starts, edge) for edge in self._edges[sentence - 1 : sentence + 1])
        return self._views[max(first, bisect_left(self._starts, word) - 1)] if first < last else None

    def is_named_near(self, since: int, span: Found) -> bool:
        """Whether anyone is named in the span's sentence, or between the word `since` and the span."""
        is_between = bisect_left(self._starts, since) < bisect_left(self._starts, span.first)
        return is_between or self.of_sentence(span.first) is not None

    def holder(self, span: Found, voice: str, since: int) -> View:
        """Whoever its sentence names. Failing that, the last name for its voice from the word `since` on."""
        if named := self.of_sentence(span.first):
            return named
        theirs = self._by_voice.get(voice, [])
        n_before = bisect_left(theirs, bisect_left(self._starts, span.first))
        is_near = n_before and self._starts[theirs[n_before - 1]] >= since
        return self._views[theirs[n_before - 1]] if is_near else UNNAMED


def name_key(name: str) -> str:
    """The same for "The Council" and "council"."""
    return re.sub(r"^the |\.| [qks]c$", "", name.replace("_", " ").casefold())


def _name(text: str, start: int, end: int) -> str:
    """The tagger may have marked only part of a name, or the words that lead to it."""
    if head := _AFTER_ARTICLE.match(text, start, end + _LONGEST_NAME):
        end = max(end, head.end())
    opening = _OPENING.search(text, max(0, start - 8), start)
    is_proper = not text[start:end].removeprefix("The").islower()
    rest = _REST.match(text, end, end + _LONGEST_NAME) if is_proper else None
    name = " ".join(text[opening.start() if opening else start : rest.end() if rest else end].split())
    return re.sub(r"^The\b", "the", _FRINGE.sub("", name[:_LONGEST_NAME]))


def _fuller(key: str, known: dict[str, View]) -> View | None:
    """ "The father" is "the Appellant Father", if no other party's name ends so."""
    fuller = {view for view in known.values() if view.voice == PARTY and name_key(view.actor).endswith(f" {key}")}
    is_short = known[key].voice == PARTY and key not in STRASBOURG_PARTIES
    return fuller.pop() if is_short and len(fuller) == 1 else None


def _client(speaker: View, known: dict[str, View], text: str) -> View | None:
    """After "Ms Roe, for the tenant", what Ms Roe says is the tenant's view."""
    if not (counsel := _COUNSEL.fullmatch(speaker.actor)):
        return None
    surname = re.escape(counsel[1])
    found = re.search(surname + _ACTS_FOR + _CLIENT, text)
    found = found or re.search(rf"(?:For|On behalf of) {_CLIENT},? (?:[A-Z]\S+ ){{1,2}}{surname}", text)
    return known.get(name_key(found[1]), View(PARTY, found[1])) if found else None
