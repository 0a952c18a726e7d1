"""Time and peak memory of `argora mine`, against the bare encoder on the same paragraphs.

python benchmarks/mining_speed.py JUDGMENTS

Run it on an idle machine. The texts are the longest judgment, and that repeated with its words in another order in
each copy. "Whole" is a process from start to finish, with every output written; "work" leaves out the loading.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import ARGORA, measure

SIZES, REPEATS = (1, 10), 3
BARE = """
import sys, time
from argora._models.encoders.adapter import Adapted
from argora._models.encoders.encoder import Encoder
encoder, paragraphs = Encoder(Adapted({})), open(sys.argv[1], encoding="utf-8").read().splitlines()
encoder.encode(["Loading."])
start = time.perf_counter()
encoder.encode(paragraphs)
print(time.perf_counter() - start)
"""
MINE = """
import sys, time, argora
argora.mine("Loading is slow. It should not count.")
start = time.perf_counter()
argora.mine(open(sys.argv[1], encoding="utf-8").read())
print(time.perf_counter() - start)
"""


def varied(text: str, seed: int) -> str:
    """Two words of each line change places, so that no tool can skip a line as a copy."""
    lines, rng = [line.split() for line in text.splitlines() if line.strip()], random.Random(seed)
    for words in lines if seed else ():
        one, other = (rng.randrange(len(words)) for _ in range(2))
        words[one], words[other] = words[other], words[one]
    return "".join(" ".join(words) + "\n" for words in lines)


def main(judgments: Path) -> None:
    longest = max((file.read_text(encoding="utf-8") for file in judgments.glob("*.txt")), key=len)
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            (path := Path(folder, "text.txt")).write_text("".join(varied(longest, n) for n in range(size)), "utf-8")
            runs = []
            for _ in range(REPEATS):
                work = [float(subprocess.check_output([sys.executable, "-c", code, path])) for code in (BARE, MINE)]
                bare = measure(sys.executable, "-c", BARE, path)
                whole = measure(ARGORA, "mine", path, "--out", Path(folder, "out"), "--quiet")
                runs.append([*work, *bare.values(), *whole.values()])
            names = ("bare_work", "mine_work", "bare_whole", "bare_megabytes", "mine_whole", "mine_megabytes")
            figures = dict(zip(names, map(statistics.median, zip(*runs, strict=True)), strict=True))
            figures |= {
                f"{kind}_ratio": figures[f"mine_{kind}"] / figures[f"bare_{kind}"] for kind in ("work", "whole")
            }
            n_words = len(path.read_text(encoding="utf-8").split())
            print(
                json.dumps({"words": n_words} | {name: round(value, 2) for name, value in figures.items()}), flush=True
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
