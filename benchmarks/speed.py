"""Time and peak memory of whole processes on the Austin survey, against BERTopic.

python benchmarks/speed.py DATA_FOLDER

Run it on an idle machine, with both tools' models already downloaded. Argora's own cache starts empty.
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
summarizing.TOKEN_ROOM, summarizing.with_shading = 0, lambda analysis, *_: analysis
argora._cli.main()
"""


def measure(*command: str | Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "ARGORA_CACHE": cache})
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Failed: {command}")
        return {"seconds": round(time.perf_counter() - start, 2), "megabytes": round(usage.ru_maxrss / 1024)}


def main(data: Path) -> None:
    austin = data / "austin/dataset_austin.csv"
    with tempfile.TemporaryDirectory() as out:
        summarize = ["summarize", str(austin), "--out", out, "--quiet"]
        runs = {
            "help": measure(ARGORA, "--help"),
            "argora": measure(ARGORA, *summarize),
            "without_shading": measure(sys.executable, "-c", WITHOUT_SHADING, *summarize),
            "bertopic": measure(
                sys.executable, Path(__file__).with_name("bertopic_peer.py"), austin, "text", f"{out}/b"
            ),
        }
    ratios = {
        "times_faster": runs["bertopic"]["seconds"] / runs["argora"]["seconds"],
        "share_of_memory": runs["argora"]["megabytes"] / runs["bertopic"]["megabytes"],
        "extra_time_for_shading": runs["argora"]["seconds"] / runs["without_shading"]["seconds"] - 1,
    }
    print(json.dumps(runs | {name: round(ratio, 2) for name, ratio in ratios.items()}, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
