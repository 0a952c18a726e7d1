"""Time and peak memory as the number of distinct answers grows, against BERTopic.

    python benchmarks/scale.py DATA_FOLDER [RUN ...]

A run is TOOL-SIZE, such as default-3000, fast-1000000 or bertopic-30000. Each finished one goes to
benchmarks/results/scale.json and is not run again. Use an idle machine. The cache of vectors starts empty, and that of
encoders full. BERTopic has compiled its code beforehand.

The answers are made up by a Markov chain over the Austin survey's words. One in 200 asks to keep bees.
"""

import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from speed import measure

RESULTS = Path(__file__).parent / "results" / "scale.json"
RUNS = [f"{tool}-{size}" for tool in ("default", "fast") for size in (3000, 30_000, 100_000)]
RUNS += ["bertopic-3000", "bertopic-30000", "fast-1000000"]
MOST_WORDS, RARE_EVERY = 30, 200
RARE = [
    ("", "Please ", "The city should ", "I wish you would ", "We need you to ", "It is time to "),
    ("allow", "permit", "encourage", "support", "legalize", "promote"),
    (" beekeeping", " backyard beehives", " keeping bees", " urban beekeeping", " honey bee hives"),
    ("", " at home", " in gardens", " on rooftops", " in yards", " on empty lots"),
    ("", " soon", " next year", " in my area", " on the east side", " downtown", " near the river", " up north"),
]
TIMED = """
import atexit, pathlib, sys, time, argora._cli
from argora._models.encoders.encoder import Encoder
inside = [0.0]
def timed(method):
    def run(*arguments, **options):
        start = time.perf_counter()
        try:
            return method(*arguments, **options)
        finally:
            inside[0] += time.perf_counter() - start
    return run
Encoder.means, Encoder.tokens, log = timed(Encoder.means), timed(Encoder.tokens), pathlib.Path(sys.argv.pop(1))
atexit.register(lambda: log.write_text(str(inside[0])))
argora._cli.main()
"""


def write_answers(austin: Path, size: int, out: Path) -> None:
    following, rng, answers = defaultdict(list), random.Random(0), set()
    with austin.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            words = ["", "", *row["text"].split(), ""]
            for first, second, third in zip(words, words[1:], words[2:], strict=False):
                following[first, second].append(third)
    with out.open("w", encoding="utf-8", newline="") as file:
        (writer := csv.writer(file)).writerow(["text"])
        while len(answers) < size:
            words = ["", ""]
            while len(words) == 2 or (words[-1] and len(words) <= MOST_WORDS + 2):
                words.append(rng.choice(following[words[-2], words[-1]]))
            text = "" if words[-1] else " ".join(words).strip()
            if len(answers) % RARE_EVERY == 0:
                text = "".join(map(rng.choice, RARE)).capitalize() + "."
            if text and hash(text) not in answers:
                answers.add(hash(text))
                writer.writerow([text])


def run(tool: str, source: Path, work: Path) -> dict[str, object]:
    if tool == "bertopic":
        peer = [sys.executable, str(Path(__file__).with_name("bertopic_peer.py"))]
        (work / "few.csv").write_text("".join(source.read_text(encoding="utf-8").splitlines(keepends=True)[:300]))
        measure(*peer, work / "few.csv", "text", work / "clusters.json")
        return dict(measure(*peer, source, "text", work / "clusters.json"))
    summarize = [sys.executable, "-c", TIMED, work / "inside", "summarize", "--model", tool, "--quiet", "--out"]
    warming = {**os.environ, "ARGORA_CACHE": str(work / "cache")}
    subprocess.run(
        [*summarize, work / "warm", "-"], input=b"Buses are late", env=warming, capture_output=True, check=True
    )
    figures = measure(*summarize, work / "out", source, ARGORA_CACHE=str(work / "cache"))
    points = json.loads((work / "out/summary.json").read_text(encoding="utf-8"))["key_points"]
    return figures | {
        "encoder_seconds": round(float((work / "inside").read_text()), 2),
        "report_megabytes": round((work / "out/report.html").stat().st_size / 1e6, 1),
        "key_points": len(points),
        "rare_point_share": max(
            (round(p["share"], 4) for p in points if re.search(r"\bbee(?!n)|hive", p["text"].lower())), default=None
        ),
    }


def main(data: Path, names: list[str]) -> None:
    results = json.loads(RESULTS.read_text()) if RESULTS.is_file() else {}
    for name in (name for name in names or RUNS if name not in results):
        tool, size = name.split("-")
        with tempfile.TemporaryDirectory() as work:
            write_answers(data / "austin/dataset_austin.csv", int(size), Path(work, "answers.csv"))
            results[name] = run(tool, Path(work, "answers.csv"), Path(work))
        RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    for name, figures in results.items():
        size, ratios = name.partition("-")[2], {}
        for other in ("bertopic", "default"):
            if (theirs := results.get(f"{other}-{size}")) and theirs is not figures:
                ratios[f"times_as_fast_as_{other}"] = round(theirs["seconds"] / figures["seconds"], 2)
        print(name, json.dumps(figures | ratios))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
