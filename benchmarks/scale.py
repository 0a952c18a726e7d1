"""Time and peak memory as the number of distinct answers grows, against BERTopic.

    python benchmarks/scale.py DATA_FOLDER [RUN ...]

A run is TOOL-SIZE, such as default-30000. The tools are default, fast, bertopic, release (the fast model of an earlier
commit), and ray1 or ray2 (the default on so many workers). Each finished run goes to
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
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from speed import PEER, measure

RESULTS = Path(__file__).parent / "results" / "scale.json"
RUNS = ["default-30000", "bertopic-30000", "fast-100000", "release-100000", "fast-1000000", "release-1000000"]
RUNS += ["ray1-40000", "ray2-40000"]
MOST_WORDS, RARE_EVERY = 30, 200
RARE = [
    ("", "Please ", "The city should ", "I wish you would ", "We need you to ", "It is time to "),
    ("allow", "permit", "encourage", "support", "legalize", "promote"),
    (" beekeeping", " backyard beehives", " keeping bees", " urban beekeeping", " honey bee hives"),
    ("", " at home", " in gardens", " on rooftops", " in yards", " on empty lots"),
    ("", " soon", " next year", " in my area", " on the east side", " downtown", " near the river", " up north"),
]
RELEASE = "97bfa40"
HEAD = """
import sys, ray, ray._private.node
# Its API server would ask cloud metadata services where it runs.
ray._private.node.Node.start_api_server = lambda *arguments, **options: None
started = ray.init("local", num_cpus=int(sys.argv[1]), object_store_memory=500_000_000, include_dashboard=False)
print(started.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "disabled"}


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


@contextmanager
def cluster(n_workers: str, environment: dict[str, str]) -> Iterator[list[str]]:
    """On loopback, with one core for each worker."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HEAD, n_workers], env=os.environ | environment, **pipes) as head:
        yield ["--ray", head.stdout.readline().strip()]


def run(tool: str, source: Path, work: Path) -> dict[str, object]:
    (few := work / "few.csv").write_text(
        "".join(source.read_text(encoding="utf-8").splitlines(keepends=True)[: 5000 if tool == "bertopic" else 300])
    )
    if tool == "bertopic":
        return [dict(measure(sys.executable, PEER, own, "text", work / "clusters.json")) for own in (few, source)][-1]
    environment = LOOPBACK | {"ARGORA_CACHE": str(work / "cache")}
    if tool == "release":
        packed = subprocess.run(
            ["git", "archive", RELEASE, "src"], cwd=RESULTS.parents[2], capture_output=True, check=True
        )
        subprocess.run(["tar", "-x", "-C", work], input=packed.stdout, check=True)
        environment["PYTHONPATH"] = str(work / "src")
    model = "fast" if tool in ("fast", "release") else "default"
    summarize = [
        sys.executable,
        "-c",
        "import argora._cli as c; c.main()",
        "summarize",
        "-q",
        "--model",
        model,
        "--out",
    ]
    measure(*summarize, work / "warm", few, **environment)
    with cluster(tool[3:], environment) if tool.startswith("ray") else nullcontext([]) as more:
        figures = measure(*summarize, work / "out", source, *more, **environment)
    points = json.loads((work / "out/summary.json").read_text(encoding="utf-8"))["key_points"]
    return figures | {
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
        for other in ("bertopic", "release", "ray1"):
            if (theirs := results.get(f"{other}-{size}")) and theirs is not figures:
                ratios[f"times_as_fast_as_{other}"] = round(theirs["seconds"] / figures["seconds"], 2)
        print(name, json.dumps(figures | ratios))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
