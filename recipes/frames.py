"""Read the made-up code frames, whose format data/README.md describes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from argora._text.passages import leans_back

Record = dict[str, Any]

_CODE = re.compile(r"([a-z]+)(?:<([a-z]+))?([:.]) (?:([+-]) )?(.+)")
_SEGMENT = re.compile(r"\[([^\]]*)\] *([^\[]*)")
_SIDES = {"+": 1, "-": -1}


class Segment(NamedTuple):
    marks: frozenset[str]
    text: str


class Frame(NamedTuple):
    """Each answer has its side, if any, and its segments."""

    topic: str
    codes: list[Record]
    answers: list[tuple[int | None, list[Segment]]]

    def whole(self) -> Record:
        """A labelled topic with the answers as a run would get them."""
        return self._topic([self._labelled(segments) | {"stance": side} for side, segments in self.answers])

    def in_passages(self) -> Record:
        """A labelled topic with an answer for each passage that a run would read."""
        return self._topic([passage for side, segments in self.answers for passage in self._passages(side, segments)])

    def _topic(self, answers: list[Record]) -> Record:
        return {"topic": self.topic, "key_points": self.codes, "answers": answers}

    def _passages(self, side: int | None, segments: list[Segment]) -> Iterator[Record]:
        first = 0
        for index, segment in enumerate(segments):
            own, leans = self._labelled([segment], side), index and leans_back(segment.text)
            if leans or "R" in segment.marks:  # Alone, it may not say what it is about.
                own |= {"matches": [], "denies": [], "undecided": own["matches"] + own["undecided"], "stance": None}
            yield own | {"rejects": "R" in segment.marks}
            if leans and first == index:
                yield self._labelled(segments[index - 1 : index + 1], side)
            if segment.text.rstrip("\"'”)")[-1:] in ".!?" or index + 1 == len(segments):
                if index > first:
                    yield self._labelled(segments[first : index + 1], side)
                first = index + 1

    def _labelled(self, segments: Sequence[Segment], side: int | None = None) -> Record:
        marks = frozenset().union(*(segment.marks for segment in segments))
        made, doubted, denied, reported = (
            {code["id"] for code in self.codes if sign + code["id"] in marks} for sign in ("", "?", "!", "~")
        )
        themes = {code["id"] for code in self.codes if code["kind"] == "theme"}
        matches = made | (self._with_ancestors(made | denied | reported) & themes)
        undecided = self._with_ancestors(made | doubted) | (reported - denied if len(segments) == 1 else set())
        return {
            "text": " ".join(segment.text for segment in segments),
            "stance": side if (made or denied) and "C" not in marks else None,
            "matches": sorted(matches),
            "undecided": sorted(undecided - matches),
            "denies": sorted(denied - matches - undecided),
            "reports": bool(reported) and len(segments) == 1,
        }

    def _with_ancestors(self, ids: set[str]) -> set[str]:
        above = {code["parent"] for code in self.codes if code["id"] in ids and code["parent"]} - ids
        return self._with_ancestors(ids | above) if above else ids


def read_frames(path: Path) -> Iterator[Frame]:
    for block in path.read_text(encoding="utf-8").split("=== ")[1:]:
        topic, *lines = filter(None, block.splitlines())
        frame = Frame(topic.removeprefix("! "), [], [])
        for line in lines:
            if line.startswith("> "):
                segments = [Segment(frozenset(marks.split()), text.strip()) for marks, text in _SEGMENT.findall(line)]
                frame.answers.append((_SIDES.get(line[2]), [segment for segment in segments if segment.text]))
            elif code := _CODE.fullmatch(line):
                id_, parent, mark, side, text = code.groups()
                kind = "theme" if mark == ":" else "point"
                frame.codes.append(
                    {"id": id_, "text": text, "kind": kind, "parent": parent, "stance": _SIDES.get(side)}
                )
            else:
                raise ValueError(f"{path}: {line!r} is neither a code nor an answer.")
        yield frame
