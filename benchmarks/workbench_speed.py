"""How long the workbench takes from an edit to the page that shows its counts, at nearly 20,000 answers.

python benchmarks/workbench_speed.py DATA_FOLDER

The answers are Austin's, repeated with another letter doubled in each copy so that nearly every passage is distinct.
The yardstick is the same server's time to begin the project, which is what a run without stored vectors would take.
"""

import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import pandas as pd
from speed import ARGORA

N_ANSWERS, REPEATS = 20_000, 5


def answers(data: Path) -> str:
    texts = pd.read_csv(data / "austin/dataset_austin.csv")["text"]
    copies = [texts, *(texts.str.replace(rf"(?i)({letter})\b", r"\1\1", regex=True) for letter in "estdnyr")]
    return pd.concat(copies).drop_duplicates().head(N_ANSWERS).to_csv(index=False)


def measure(http: httpx.Client, content: str) -> dict[str, float]:
    start = time.perf_counter()
    job = http.post("/api/projects", json=http.post("/api/uploads?name=a.csv", content=content).json()).json()
    while job["state"] == "running":
        time.sleep(0.2)
        job = http.get(f"/api/jobs/{job['id']}").json()
    state = http.get("/api/projects/a").json()
    seconds, revision = {"begin": [time.perf_counter() - start]}, state["revision"]
    ids = [point["id"] for point in state["key_points"]]
    for n in range(REPEATS):
        card = http.get("/api/projects/a/doubtful").json()["cards"][0]
        for page, edit in (
            (
                "/review",
                {"kind": "decide", "answer": card["answer"], "key_point": card["key_point"], "label": bool(n % 2)},
            ),
            ("", {"kind": "reword", "key_point": ids[n], "text": f"Route {n} needs more buses"}),
            ("", {"kind": "add", "text": f"Park {n} needs more shade"}),
            ("", {"kind": "merge", "key_point": ids[-1 - n], "into": ids[n]}),
        ):
            start = time.perf_counter()
            saved = http.post("/api/projects/a/edits", json={"revision": revision, "edit": edit}).raise_for_status()
            http.get(f"/projects/a{page}").raise_for_status()
            seconds.setdefault(edit["kind"], []).append(time.perf_counter() - start)
            revision = saved.json()["revision"]
    medians = {name: statistics.median(theirs) for name, theirs in seconds.items()}
    slowest = max(max(theirs) for name, theirs in seconds.items() if name != "begin")
    return {"key_points": len(ids), **medians, "slowest_edit": slowest, "times_faster": medians["begin"] / slowest}


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [ARGORA, "serve", "--no-browser", "--port", "0", "--projects", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address, _, token = server.stdout.readline().split()[-1].partition("/?token=")
                headers = {"authorization": f"Bearer {token}"}
                http = httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=600)
                figures = measure(http, content := answers(data))
            finally:
                server.terminate()
    n_answers = len(pd.read_csv(io.StringIO(content)))
    print(json.dumps({"answers": n_answers} | {name: round(value, 2) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
