"""Split an answer into the passages that could each make a point: its sentences, and their clauses."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nupunkt import sent_spans

from argora._text.language import is_foreign

_WINDOW_WORDS = 24
_LONGEST_SENTENCE_WORDS = 64
_LONGEST_LIST_WORDS = 14
_FEWEST_CLAUSE_WORDS = 4
_LONGEST_CLAUSE = 1000
"""No more characters than these are looked back on, which keeps the time linear."""

_WORD = re.compile(r"\S+")
_LETTERS = re.compile(r"[^\W\d_]{3}")
_HARD_BREAK = re.compile(
    r"\n\s*\n|\n(?=[ \t]*(?:[^a-z \t]))|(?<=[。！？؟])|(?<=[a-z]{3}[.!?])(?=[A-Z][a-z])|(?<=[!?]{2})\s+"
    r"|(?:^|(?<=\s))(?:•|\(?\d{1,2}\))\s+"
)
_MAY_BREAK = re.compile(r"[\n。！？؟•)]|[.!?][A-Z!?]")
"""This only saves time."""
_INNER_STOP = re.compile(r"[.?!…]\s*\S")
_BULLET = re.compile(r"(?:[-*•–]|\d{1,2}[.)])(?:\s+|$)")
_JOINT = re.compile(
    r"(?=[\s;.…,—-])"  # This only saves time.
    r"(?:(?P<strong>\s*;\s*|\s*\.{2,}\s*|\s*…\s*|\n"
    r"|,?\s+(?:but|however,?|whereas|and also|plus)\s+|,\s+(?:yet|also,?)\s+)"
    r"|,?\s+(?:and|&|as well as)\s+|,\s+|\s+[-–—]+\s+|\s*(?:--|—)\s*)",
    re.IGNORECASE,
)
_FINITE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|do|does|did|can|cannot|could|will|would|should|must|needs?|costs?|keeps?|"
    r"takes?|makes?|gets?|got|seems?|feels?|looks?|works?|sucks?|stinks?|runs?|want|love|hate|like|never|always|too|"
    r"\w+n['’]?t(?<=n['’]t)|dont|cant|wont|isnt|arent|doesnt|\w+['’]re|(?:it|there|that)['’]s|[a-z]{3,}ed(?=\s))\b",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(?:please|add|allow|ban|bring|build|clean|close|create|cut|do|encourage|end|enforce|expand|extend|fix|focus|"
    r"fund|get|give|help|hire|improve|increase|invest|keep|let|listen|lower|make|offer|open|pay|plant|protect|provide|"
    r"put|quit|raise|reduce|remove|repair|scrap|sort|spend|start|stop|support|tackle|more|less|fewer|better|cheaper|no)"
    r"\s+\S",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(?:no|not|never|nor|stop|quit|less|fewer|without|enough|against|dont)\b|n['’]t\b", re.IGNORECASE
)
_DEPENDENT = re.compile(
    r"(?:if|when|unless|because|since|as|although|though|while|which|who|that|where|so|even|especially|like|such|"
    r"etc|please(?=\W*$)|with|for|in|on|at|to|by|not|or|it|its|they|this|these|those|is|are|was|were|has|have|can|"
    r"will|would|should|be|been|being|their|whose|needs? to be|\w{3,}ed(?=\W*$))\b",
    re.IGNORECASE,
)
_AWAITS_MORE = re.compile(r"(?:\b(?:i|we|you|they|he|she|both|between|\w{4,}able|be \w+ed)|-)$", re.IGNORECASE)
"""The words before "and" that share what comes after it: "affordable and healthy food", "be built and run"."""
_LEANING = re.compile(r"(?:(?:but|and|yet),? )?(?:it|its|they|their|he|she|this|that|these|those)\b", re.IGNORECASE)
_ABBREVIATION = re.compile(r"(?:\b\w\. ?\w|\b\w|\b\d\d|\b(?:z[bB]|bzw|usw|ca|inkl|evtl|ggf|vgl|Mio|Nr|ej|ex|np))\.$")
_FOREIGN_JOINT = re.compile(r"\s*[;；，]\s*|,?\s+(?:und|aber|et|mais|y|pero|e|ma|mas|maar|och|ale|и|но)\s+")
_FOREIGN_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")


class Passage(NamedTuple):
    """`text[start:end]`. A part lies within a sentence that is itself a passage."""

    start: int
    end: int
    is_part: bool = False


def passages(text: str, *, english: bool = False) -> list[Passage]:
    """Every sentence, each followed by its clauses if it has several. Together they cover every word.

    A sentence too long to make one point is given as overlapping windows instead. Unless the text is known to be
    `english`, its language decides whether it is cut by the rules of English.
    """
    found, foreign = [], not english and is_foreign(text)
    for start, end in _rejoined(text, sentences(text)) if foreign else sentences(text):
        clauses = (_foreign_clauses if foreign else _clauses)(text, start, end)
        if _n_words(text[start:end]) > _LONGEST_SENTENCE_WORDS:
            windows = {window for clause in clauses for window in _windows(text, *clause)}
            found += [Passage(*window) for window in sorted({*windows, *_ends(text, start, end)})]
        else:
            found.append(Passage(start, end))
            found += [Passage(*clause, is_part=True) for clause in clauses if len(clauses) > 1]
    return found


def passages_within(text: str, parts: Iterable[tuple[int, int]], *, english: bool) -> Iterator[Passage]:
    for start, end in parts:
        for passage in passages(on_one_line(text[start:end]), english=english):
            yield passage._replace(start=start + passage.start, end=start + passage.end)


def leans_back(text: str, start: int = 0) -> bool:
    """Whether the sentence at `start` opens with a pronoun, and so may need the sentence before it."""
    return bool(_LEANING.match(text, start))


def on_one_line(text: str) -> str:
    return re.sub(r"[\r\n]", " ", text)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    breaks = _HARD_BREAK.finditer(text) if _MAY_BREAK.search(text) else ()
    edges = [0, *(edge for found in breaks for edge in found.span()), len(text)]
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        has_stop = _INNER_STOP.search(text, first, last)
        for start, end in sent_spans(text[first:last]) if has_stop else [(0, last - first)]:
            start, end = _trim(text, first + start, first + end)
            if bullet := _BULLET.match(text, start, end):
                start = bullet.end()
            if any(map(str.isalnum, text[start:end])):
                yield start, end


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def _n_words(piece: str) -> int:
    return len(piece.split())


def _clauses(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Cut where both sides can stand alone, or between the items of a short list that no negation governs."""
    sentence = text[start:end]
    joints = [joint for joint in _JOINT.finditer(text, start, end) if joint.start() > start and joint.end() < end]
    if not joints:
        return [(start, end)]
    is_list = _n_words(sentence) <= _LONGEST_LIST_WORDS and not _NEGATION.search(sentence)
    clauses = []
    for index, joint in enumerate(joints):
        left = text[max(start, joint.start() - _LONGEST_CLAUSE) : joint.start()]
        right = text[joint.end() : joints[index + 1].start() if index + 1 < len(joints) else end]
        if left.count("(") > left.count(")") or not (_LETTERS.search(left) and _LETTERS.search(right)):
            continue
        if joint["strong"]:
            cut = _n_words(left) > 1 or is_list
        elif _DEPENDENT.match(right) or (_DEPENDENT.match(left) and "," in joint[0] and "and" not in joint[0]):
            cut = False
        else:
            is_item = is_list and not (_FINITE.search(text, joint.end(), end) or _AWAITS_MORE.search(left))
            cut = is_item or (_stands_alone(left) and _stands_alone(right))
        if cut:
            clauses.append(_trim(text, start, joint.start()))
            start = joint.end()
    return [*clauses, _trim(text, start, end)]


def _rejoined(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The splitter knows English abbreviations only. So a full stop after what looks like one ends no sentence."""
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        first, last = joined[-1] if joined else (0, 0)
        runs_on = text[last - 1 : last] == "." and text[start].islower()
        if (
            joined
            and "\n" not in text[last:start]
            and (runs_on or _ABBREVIATION.search(text, max(first, last - 8), last))
        ):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _foreign_clauses(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Without a grammar, cut only at a semicolon or a plain "and" or "but", and only between long enough halves."""
    clauses = []
    for joint in _FOREIGN_JOINT.finditer(text, start, end):
        before = text[max(start, joint.start() - _LONGEST_CLAUSE) : joint.start()]
        halves = before, text[joint.end() : min(end, joint.end() + 200)]
        if all(len(_FOREIGN_WORD.findall(half)) >= _FEWEST_CLAUSE_WORDS for half in halves):
            clauses.append(_trim(text, start, joint.start()))
            start = joint.end()
    return [*clauses, _trim(text, start, end)]


def _stands_alone(piece: str) -> bool:
    return _n_words(piece) > 1 and bool(_REQUEST.match(piece) or _FINITE.search(piece))


def _windows(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Windows that overlap by half."""
    words = [word.span() for word in _WORD.finditer(text, start, end)]
    if len(words) <= _LONGEST_SENTENCE_WORDS:
        return [(start, end)]
    step = _WINDOW_WORDS // 2
    ranges = [(first, min(first + _WINDOW_WORDS, len(words))) for first in range(0, len(words) - step, step)]
    return [(words[first][0], words[last - 1][1]) for first, last in ranges]


def _ends(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The first and last few words, since that is where people put their point."""
    words = [word.span() for word in _WORD.finditer(text, start, end)]
    return [span for size in (4, 8) for span in ((start, words[size - 1][1]), (words[-size][0], end))]
