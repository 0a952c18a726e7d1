"""Write the bundled matcher's training data as labelled topics.

    python recipes/prepare_matcher_data.py PUBLIC_DATA OUT

PUBLIC_DATA holds the folders argkp2021, argq30k and perspectrum, laid out as docs/training.md describes.
"""

import csv
import itertools
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from opposites import generate, generate_remedies

from argora._inputs.corpora.labelled import read_labelled
from argora._inputs.corpora.similarities import HELD_OUT_SUBJECTS
from argora._inputs.files import load
from argora._training.matcher.holdout import hold_out
from argora._training.matcher.recipe import Recipe

Record = dict[str, Any]

OWN_DATA = Path(__file__).parent.parent / "data"
STRAYS_PER_ANSWER = 4
OPPOSITE_TOPICS = 10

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
        yield {"topic": topic.topic, "key_points": list(map(vars, topic.points)), "answers": answers}


def argq(public: Path) -> Iterator[Record]:
    rows = csv_rows(public / "argq30k/arg_quality_rank_30k.csv")
    for path in sorted((OWN_DATA / "argq-key-points").glob("*.jsonl")):
        for record in records(path):
            points = list(enumerate(record["points"]))
            answers = [
                {
                    "text": rows[row]["argument"],
                    "stance": rows[row]["stance_WA"],
                    "quality": rows[row]["WA"],
                    "matches": [n for n, point in points if row in point["rows"]],
                    "undecided": [n for n, point in points if row in point.get("maybe", [])],
                }
                for row in record["read"]
            ]
            answers += reworded_motions(record["topic"])
            key_points = [{"id": n, "text": point["text"], "stance": point["stance"]} for n, point in points]
            yield {"topic": record["topic"], "key_points": key_points, "answers": answers}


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


def calibration(files: dict[str, list[Record]]) -> Iterator[Record]:
    """Topics that training sets aside. Runs with sides are calibrated on real arguments alone."""
    surveys = files["civic"] + files["feedback"] + files["reviews"]
    for name in ("argkp", "argq", "civic", "feedback", "reviews"):
        for topic in hold_out(files[name], Recipe.held_out, name=lambda topic: topic["topic"])[1]:
            if name in ("argkp", "argq"):
                yield {**topic, "answers": [answer for answer in topic["answers"] if answer.get("quality") is not None]}
            elif not any(point.get("stance") for point in topic["key_points"]):
                yield among_strays({**topic, "answers": topic["answers"] + joined(topic["answers"])}, surveys)
    yield from hold_out(files["opposites"], Recipe.held_out, name=first_answer)[1][:OPPOSITE_TOPICS]


def first_answer(topic: Record) -> str:
    return min(answer["text"] for answer in topic["answers"])


def among_strays(topic: Record, others: list[Record]) -> Record:
    """In a real survey most sentences make none of the key points. In a made-up one nearly all make one."""
    strays = [a["text"] for other in others if other is not topic for a in other["answers"] if not a.get("matches")]
    chosen = random.Random(topic["topic"]).sample(strays, STRAYS_PER_ANSWER * len(topic["answers"]))
    return {**topic, "answers": topic["answers"] + [{"text": text} for text in chosen]}


def joined(answers: list[Record]) -> list[Record]:
    """Sentences that make two points, as people write them in surveys."""
    short = [answer for answer in answers if answer.get("matches") and len(answer["text"].split()) <= 10]
    random.Random(0).shuffle(short)
    return [
        {
            "text": f"{one['text'].rstrip('.!?')}, and {other['text'][0].lower()}{other['text'][1:]}",
            **{kind: sorted({*one[kind], *other[kind]}) for kind in ("matches", "undecided")},
        }
        for one, other in itertools.pairwise(short)
    ]


def main(public: Path, out: Path) -> None:
    sets = {"argkp": argkp(public), "argq": argq(public), "perspectrum": perspectrum(public)}
    sets |= {name: survey(name) for name in ("civic", "debates", "feedback", "reviews")}
    files = {name: [t for t in topics if not HELD_OUT_SUBJECTS.search(t["topic"])] for name, topics in sets.items()}
    surveys = [t for name in ("civic", "feedback", "reviews") for t in files[name]]
    files["opposites"] = list(opposites(records(OWN_DATA / "made-up/opposites.jsonl")))
    files["patterns"] = list(opposites(generate(point["text"] for t in surveys for point in t["key_points"])))
    files["remedies"] = list(opposites(generate_remedies()))
    files["calibration"] = list(calibration(files))
    out.mkdir(parents=True, exist_ok=True)
    for name, kept in files.items():
        (out / f"{name}.jsonl").write_text("".join(json.dumps(topic) + "\n" for topic in kept), encoding="utf-8")
        print(f"{name}: {len(kept)} topics, {sum(len(topic['answers']) for topic in kept)} answers")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
