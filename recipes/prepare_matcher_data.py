"""The bundled matchers' data, as labelled topics: what they are trained on, and what they are calibrated on."""

import csv
import json
import random
import re
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import TypeVar

from denials import as_frame, with_denials
from frames import Frame, Record, read_frames
from look_alikes import grids, swapped_subjects, with_swaps
from opposites import generate, generate_remedies
from tones import tones

from argora._inputs.corpora.labelled import read_labelled
from argora._inputs.corpora.similarities import HELD_OUT_SUBJECTS
from argora._inputs.files import load
from argora._text.non_answers import is_non_answer
from argora._training.matcher.holdout import hold_out

OWN_DATA = Path(__file__).parent.parent / "data"
HELD_OUT = 0.1
DENIED = 0.3
"""The share of a frame's plain statements that are also denied by a pattern."""
SWAPPED = 0.6
CODED_ANSWERS = {"nhs": 700, "napire": 150}
"""From each set. NaPiRE's coders gave each answer its nearest code, so much of it would teach to count the nearest."""
STANCES = 110
"""Arguments from each topic."""
T = TypeVar("T")

AGAINST_IT = ("abandon", "abolish", "ban", "cancel", "close", "end", "fight", "limit", "oppose", "prohibit")
FOR_IT = ("adopt", "introduce", "legalize", "subsidize")
MOTIONS = {
    -1: [f"We should {verb} {{}}" for verb in (*AGAINST_IT, "scrap", "cut", "stop", "restrict", "get rid of")]
    + ["{} should be banned", "{} should not be allowed", "{} does more harm than good", "Should we abolish {}?"],
    1: [f"We should {verb} {{}}" for verb in (*FOR_IT, "keep", "allow", "support", "protect", "expand", "fund")]
    + ["We should not ban {}", "{} should be mandatory", "{} is a good thing", "Do you support {}?"],
}


def reworded_motions(topic: str) -> list[Record]:
    """The motion in other words and turned around, so that the model learns to read a topic's direction."""
    found = re.fullmatch(rf"We should ({'|'.join(AGAINST_IT + FOR_IT)}) (?!for )(?:the use of )?(.+)", topic)
    if not found:
        return []
    direction, rng = 1 if found[1] in FOR_IT else -1, random.Random(topic)
    return [
        {"text": template.format(found[2]), "stance": side * direction}
        for side, templates in MOTIONS.items()
        for template in rng.sample(templates, 6)
    ]


def records(path: Path) -> list[Record]:
    return [record for _, record in load(path).json_lines()]


def csv_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def argkp(public: Path) -> Iterator[Record]:
    quality = {row["argument"]: float(row["WA"]) for row in csv_rows(public / "argq30k/arg_quality_rank_30k.csv")}
    for topic in read_labelled([public / "argkp2021"], split="train"):
        answers = [
            {
                "text": answer.text,
                "stance": answer.stance,
                "quality": quality.get(answer.text),
                "matches": [point for point, label in answer.labels.items() if label],
                "undecided": [p.id for p in topic.points if p.stance == answer.stance and p.id not in answer.labels],
            }
            for answer in topic.answers
        ]
        answers += reworded_motions(topic.topic)
        yield {
            "topic": topic.topic,
            "key_points": [vars(p) | {"kind": "point"} for p in topic.points],
            "answers": answers,
        }


def argq(public: Path) -> Iterator[Record]:
    rows = csv_rows(public / "argq30k/arg_quality_rank_30k.csv")
    for path in sorted((OWN_DATA / "argq-key-points").glob("*.jsonl")):
        for record in records(path):
            own = {row: rows[row] for row in record["read"]}
            topic = model_labelled(
                record,
                {n: {"text": r["argument"], "stance": r["stance_WA"], "quality": r["WA"]} for n, r in own.items()},
            )
            yield topic | {"answers": topic["answers"] + reworded_motions(record["topic"])}


def model_labelled(record: Record, answers: dict[int, Record]) -> Record:
    """The record's key points name the `answers` that make them by number."""
    points = list(enumerate(record["points"]))
    return {
        "topic": record["topic"],
        "key_points": [{"id": n, "text": p["text"], "stance": p.get("stance"), "kind": "point"} for n, p in points],
        "answers": [
            answer
            | {
                "matches": [n for n, point in points if row in point["rows"]],
                "undecided": [n for n, point in points if row in point.get("maybe", [])],
            }
            for row, answer in answers.items()
        ],
    }


def stances(public: Path, unseen: set[str]) -> Iterator[Record]:
    """ArgQ's arguments whose side is certain, on any topic but those set aside."""
    by_topic = defaultdict(list)
    for row in csv_rows(public / "argq30k/arg_quality_rank_30k.csv"):
        if row["topic"] not in unseen and float(row["stance_WA_conf"]) == 1:
            by_topic[row["topic"]].append({"text": row["argument"], "stance": row["stance_WA"], "quality": row["WA"]})
    for topic, answers in by_topic.items():
        yield {"topic": topic, "answers": random.Random(topic).sample(answers, STANCES) + reworded_motions(topic)}


def perspectrum(public: Path) -> Iterator[Record]:
    """Stances only, one perspective from each cluster: its paraphrases are too easy to teach matching."""
    claims, split, pool = (
        json.loads((public / "perspectrum" / f"{name}_v1.0.json").read_text(encoding="utf-8"))
        for name in ("perspectrum_with_answers", "dataset_split", "perspective_pool")
    )
    texts = {item["pId"]: item["text"] for item in pool}
    for claim in claims:
        answers = [
            {"text": texts[cluster["pids"][0]], "stance": 1 if cluster["stance_label_3"] == "SUPPORT" else -1}
            for cluster in claim["perspectives"]
        ]
        if split[str(claim["cId"])] == "train" and answers:
            yield {"topic": claim["text"], "answers": answers}


def survey(name: str) -> Iterator[Record]:
    for record in records(OWN_DATA / "made-up" / f"{name}.jsonl"):
        points = record["points"]
        answers = []
        for point in points:
            family = [p["id"] for p in points if p["id"] == point.get("parent") or p.get("parent") == point["id"]]
            labels = {"stance": point.get("stance"), "matches": [point["id"]], "undecided": family}
            answers += [{"text": text, **labels} for text in point["answers"]]
        answers += [{"text": text} for text in record["other"]]
        answers += [{"text": text, "opinion": False} for text in record["filler"]]
        key_points = [{key: value for key, value in point.items() if key != "answers"} for point in points]
        yield {"topic": record["topic"], "key_points": key_points, "answers": answers}


def opposites(pairs: list[Record]) -> Iterator[Record]:
    """Unrelated pairs of opposites, three to a topic, so that a pair meets other subjects as well."""
    random.Random(0).shuffle(pairs)
    for start in range(0, len(pairs), 3):
        key_points, answers = [], []
        for n, pair in enumerate(pairs[start : start + 3]):
            for side, other in (("one", "other"), ("other", "one")):
                key_points.append({"id": f"{side}{n}", "text": pair[side][0], "opposes": [f"{other}{n}"]})
                answers += [{"text": text, "matches": [f"{side}{n}"]} for text in pair[side][1:]]
        yield {"key_points": key_points, "answers": answers, "sides_only": True}


def coded(public: Path, source: str) -> Iterator[Record]:
    """The sets that people coded. Their kinds are left to be inferred, as in a run."""
    for folder in sorted((public / "coded").glob(f"{source}-*")):
        labels = defaultdict(list)
        for row in csv_rows(folder / "labels.csv"):
            labels[row["id"]].append(row["key_point_id"])
        rows = [row for row in csv_rows(folder / "answers.csv") if not is_non_answer(row["text"])][
            : CODED_ANSWERS[source]
        ]
        yield {
            "topic": json.loads((folder / "about.json").read_text(encoding="utf-8"))["topic"],
            "key_points": [
                {"id": r["key_point_id"], "text": r["key_point"]} for r in csv_rows(folder / "key_points.csv")
            ],
            "answers": [{"text": row["text"], "matches": labels[row["id"]]} for row in rows],
        }


def cdcp_comments(public: Path) -> dict[int, str]:
    with tarfile.open(public / "cdcp/cdcp.tar.gz") as archive:
        files = [file for file in archive if re.fullmatch(r"train/\d+\.txt", file.name)]
        return {int(Path(file.name).stem): archive.extractfile(file).read().decode() for file in files}


def real_comments(public: Path, source: str) -> Iterator[Record]:
    """Real comments with model-written key points."""
    if source == "nhs":
        texts = dict(enumerate(row["answer"] for row in csv_rows(public / "nhs/feedback.csv")))
    else:
        texts = cdcp_comments(public)
    for record in records(OWN_DATA / "real-key-points" / f"{source}.jsonl"):
        yield model_labelled(record, {row: {"text": texts[row]} for row in record["read"]})


def for_calibration(frame: Frame, is_whole: bool) -> Record:
    """Made-up answers avoid their point's words, as real ones do not. So most open questions calibrate only sides."""
    kinds = [code["kind"] for code in frame.codes if not code["stance"]]
    return frame.whole() | {"sides_only": not is_whole and kinds.count("point") > kinds.count("theme")}


def prepared(public: Path) -> tuple[dict[str, list[Record]], dict[str, list[Record]]]:
    """Topics to train on, by kind, and other topics to calibrate on, by source."""

    def divided(topics: Iterable[T], name: Callable[[T], str]) -> tuple[list[T], list[T]]:
        return hold_out([topic for topic in topics if not HELD_OUT_SUBJECTS.search(name(topic))], HELD_OUT, name)

    rng, of_record = random.Random(0), itemgetter("topic")
    arguments = {"argkp": divided(argkp(public), of_record), "argq": divided(argq(public), of_record)}
    held = [topic for _, topics in arguments.values() for topic in topics]
    paths = sorted((OWN_DATA / "made-up/frames").glob("*.txt"))
    frames = [divided(read_frames(path), attrgetter("topic")) for path in paths]
    training = {name: kept for name, (kept, _) in arguments.items()}
    sets = {"perspectrum": perspectrum(public), "debates": survey("debates")}
    sets["stances"] = stances(public, set(map(of_record, held)))
    sets["surveys"] = chain(*map(survey, ("civic", "feedback", "reviews")))
    training |= {name: [t for t in topics if not HELD_OUT_SUBJECTS.search(t["topic"])] for name, topics in sets.items()}
    denied = [with_denials(frame, DENIED, rng) for kept, _ in frames for frame in kept]
    training["frames"] = [frame.in_passages() for frame in with_swaps(denied, SWAPPED, rng)]
    training["grids"] = [frame.in_passages() for frame in grids(rng)]
    argued = (with_denials(as_frame(t), 1, rng) for name in ("argkp", "argq", "debates") for t in training[name])
    training["denials"] = [frame.in_passages() for frame in argued if frame.answers]
    training["opposites"] = list(opposites(records(OWN_DATA / "made-up/opposites.jsonl")))
    training["patterns"] = list(opposites(generate(p["text"] for t in training["surveys"] for p in t["key_points"])))
    training["remedies"] = list(opposites(generate_remedies()))
    aside = [with_denials(frame, DENIED, rng) for _, theirs in frames for frame in theirs]
    return training, {
        "arguments": [{**t, "answers": [a for a in t["answers"] if a.get("quality") is not None]} for t in held],
        "made-up": [for_calibration(frame, number % 4 == 0) for number, frame in enumerate(with_swaps(aside, 1, rng))],
        "tones": list(tones(random.Random(0))),
        "swaps": list(swapped_subjects(random.Random(0))),
        "cdcp": list(real_comments(public, "cdcp")),
        "nhs": [*real_comments(public, "nhs"), *coded(public, "nhs")],
        "napire": list(coded(public, "napire")),
    }
