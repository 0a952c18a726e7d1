"""Time and peak memory of whole processes on the Austin survey, against BERTopic.

python benchmarks/speed.py DATA_FOLDER

Run it on an idle machine, with both tools' models already downloaded. Argora's own cache starts empty. BERTopic
compiles code on first use and keeps it, so it runs with that cache empty and again with it full. It gets the answers
already cut into sentences, which Argora does for itself, and also whole.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ARGORA = Path(sys.executable).with_name("argora")
WITHOUT_SHADING = """
import argora._api.summarizing as summarizing, argora._cli
summarizing.SHADING_ROOM, summarizing.shaded_responses = 0, lambda responses, _: responses
argora._cli.main()
"""
WRITE_SENTENCES = """
import sys, pandas
from argora._text.passages import sentences
cut = [text[start:end] for text in pandas.read_csv(sys.argv[1])["text"] for start, end in sentences(text)]
pandas.DataFrame({"text": cut}).to_csv(sys.argv[2])
"""


def measure(*command: str | Path, **environment: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        environment = {**os.environ, "ARGORA_CACHE": cache, **environment}
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment).pid, 0)
        if status:
            sys.exit(f"Failed: {command}")
        return {"seconds": round(time.perf_counter() - start, 2), "megabytes": round(usage.ru_maxrss / 1024)}


def main(data: Path) -> None:
    austin, peer = data / "austin/dataset_austin.csv", Path(__file__).with_name("bertopic_peer.py")
    with tempfile.TemporaryDirectory() as out:
        summarize = ["summarize", str(austin), "--out", out, "--quiet"]
        # In a process of its own: a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-c", WRITE_SENTENCES, austin, f"{out}/sentences.csv"], check=True)
        runs = {
            "help": measure(ARGORA, "--help"),
            "argora": measure(ARGORA, *summarize),
            "without_shading": measure(sys.executable, "-c", WITHOUT_SHADING, *summarize),
        }
        peers = {"first_use": f"{out}/sentences.csv", "again": f"{out}/sentences.csv", "whole_answers": str(austin)}
        for name, source in peers.items():
            command = [sys.executable, str(peer), source, "text", f"{out}/b"]
            runs[f"bertopic_{name}"] = measure(*command, NUMBA_CACHE_DIR=f"{out}/numba")
    ratios = {"extra_time_for_shading": runs["argora"]["seconds"] / runs["without_shading"]["seconds"] - 1}
    for name in peers:
        ratios[f"times_faster_{name}"] = runs[f"bertopic_{name}"]["seconds"] / runs["argora"]["seconds"]
        ratios[f"share_of_memory_{name}"] = runs["argora"]["megabytes"] / runs[f"bertopic_{name}"]["megabytes"]
    print(json.dumps(runs | {name: round(ratio, 2) for name, ratio in ratios.items()}, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
