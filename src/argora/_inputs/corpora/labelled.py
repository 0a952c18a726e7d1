"""Read labelled data for training and evaluating a matcher."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from argora._errors import ArgoraError
from argora._inputs.files import load
from argora._inputs.key_points import parse_kind
from argora._inputs.stances import parse_stance, parse_stances
from argora._inputs.tables.cells import unguarded
from argora._inputs.tables.table import read_table
from argora._records.key_points import Kind

_LABELS = {"1": True, "1.0": True, "true": True, "yes": True, "0": False, "0.0": False, "false": False, "no": False}


@dataclass
class LabelledPoint:
    id: str
    text: str
    stance: int | None = None
    opposes: list[str] = field(default_factory=list)
    kind: Kind | None = field(default=None, repr=False)
    parent: str | None = field(default=None, repr=False)


@dataclass
class LabelledAnswer:
    """`labels` says by key point id whether the answer makes the point. A pair that is absent is undecided.

    It contradicts the points that it `denies`. It `reports` if it only tells of a view, and `rejects` if it turns
    down the view that came before it.
    """

    id: str
    text: str
    stance: int | None = None
    labels: dict[str, bool] = field(default_factory=dict)
    quality: float | None = None
    opinion: bool = True
    denies: list[str] = field(default_factory=list, repr=False)
    reports: bool = field(default=False, repr=False)
    rejects: bool = field(default=False, repr=False)


@dataclass
class LabelledTopic:
    """With `sides_only`, the labels teach which texts agree, but not which are similar."""

    topic: str
    points: list[LabelledPoint] = field(default_factory=list)
    answers: list[LabelledAnswer] = field(default_factory=list)
    sides_only: bool = False


def read_labelled(paths: Iterable[Path], *, split: str) -> list[LabelledTopic]:
    """Read folders in the KPA-2021 layout (their `split`), tables of pairs, and JSON Lines files of topics."""
    topics = []
    for path in paths:
        if path.is_dir():
            found = _from_shared_task(path, split)
        elif path.suffix == ".jsonl" and all("answers" in _object(path, *line) for line in load(path).json_lines()):
            found = [_from_record(path, number, record) for number, record in load(path).json_lines()]
        else:
            found = _from_pairs(path)
        if not any(topic.answers for topic in found):
            raise ArgoraError(f"{path} holds no labelled answers.")
        if not all(all(a.text.strip() for a in t.answers) and all(p.text.strip() for p in t.points) for t in found):
            raise ArgoraError(f"{path} has an answer or a key point without any text.")
        topics += found
    return topics


def _object(path: Path, number: int, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ArgoraError(f"{path}, line {number}, is not a JSON object.")
    return value


def parse_label(cell: str, where: str) -> bool:
    if cell.strip().casefold() not in _LABELS:
        raise ArgoraError(f"{where}: {cell!r} is not a label. Use 1 for a match and 0 for no match.")
    return _LABELS[cell.strip().casefold()]


def _from_shared_task(folder: Path, split: str) -> list[LabelledTopic]:
    arguments, points, labels = (read_table(folder / f"{n}_{split}.csv") for n in ("arguments", "key_points", "labels"))
    topics: dict[str, LabelledTopic] = {}
    answers = {}
    for id_, text, topic, stance in zip(*map(arguments.column, ("arg_id", "argument", "topic", "stance")), strict=True):
        answers[id_] = LabelledAnswer(id_, text, parse_stance(stance, arguments.source))
        topics.setdefault(topic, LabelledTopic(topic)).answers.append(answers[id_])
    for id_, text, topic, stance in zip(
        *map(points.column, ("key_point_id", "key_point", "topic", "stance")), strict=True
    ):
        point = LabelledPoint(id_, text, parse_stance(stance, points.source))
        topics.setdefault(topic, LabelledTopic(topic)).points.append(point)
    known = set(points.column("key_point_id"))
    for answer, point_id, label in zip(*map(labels.column, ("arg_id", "key_point_id", "label")), strict=True):
        if answer not in answers or point_id not in known:
            raise ArgoraError(f"{labels.source} labels {answer} with {point_id}, but one of the two is not defined.")
        answers[answer].labels[point_id] = parse_label(label, labels.source)
    return list(topics.values())


def _from_pairs(path: Path) -> list[LabelledTopic]:
    table = read_table(path)
    points: dict[str, dict[tuple[str, int | None], LabelledPoint]] = defaultdict(dict)
    answers: dict[str, dict[tuple[str, int | None], LabelledAnswer]] = defaultdict(dict)
    columns = table.column("text", "argument", "answer"), table.column("key_point"), table.column("label")
    stances = parse_stances(list(map(unguarded, table.optional("stance"))), str(path))
    rows = zip(*(map(unguarded, cells) for cells in (*columns, table.optional("topic"))), stances, strict=True)
    for number, (text, point_text, label, topic, stance) in enumerate(rows, start=1):
        where = f"{path}, data row {number}"
        if not (text.strip() and point_text.strip()):
            raise ArgoraError(f"{where} needs both a text and a key point.")
        point = points[topic].setdefault((point_text, stance), LabelledPoint(f"k{number}", point_text, stance))
        answer = answers[topic].setdefault((text, stance), LabelledAnswer(f"a{number}", text, stance))
        if label.strip():
            answer.labels[point.id] = parse_label(label, where)
    return [LabelledTopic(topic, list(points[topic].values()), list(answers[topic].values())) for topic in points]


def _from_record(path: Path, number: int, record: dict[str, Any]) -> LabelledTopic:
    where = f"{path}, line {number}"

    def stance(item: dict[str, Any]) -> int | None:
        return parse_stance(str(item.get("stance") or ""), where)

    try:
        points = [
            LabelledPoint(
                str(point["id"]),
                str(point["text"]),
                stance(point),
                list(map(str, point.get("opposes", []))),
                parse_kind(point.get("kind") or "", where),
                None if point.get("parent") is None else str(point["parent"]),
            )
            for point in record.get("key_points", [])
        ]
        answers = []
        for index, answer in enumerate(record["answers"]):
            matches, undecided, denies = (set(map(str, answer.get(n, []))) for n in ("matches", "undecided", "denies"))
            if unknown := (matches | undecided | denies) - {point.id for point in points}:
                raise ArgoraError(f"{where}: an answer names the key point {min(unknown)!r}, which is not defined.")
            labels = {point.id: point.id in matches for point in points if point.id not in undecided}
            quality = None if answer.get("quality") is None else float(answer["quality"])
            flags = {name: bool(answer[name]) for name in ("opinion", "reports", "rejects") if name in answer}
            id_, text = f"{number}.{index}", str(answer["text"])
            answers.append(LabelledAnswer(id_, text, stance(answer), labels, quality, denies=sorted(denies), **flags))
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise ArgoraError(f"{where} is not a labelled topic ({error!r}). The format is in docs/training.md.") from error
    return LabelledTopic(str(record.get("topic") or ""), points, answers, bool(record.get("sides_only")))
