"""Time and peak memory on the Austin survey, against BERTopic; and the encoder alone, against sentence-transformers.

    python benchmarks/speed.py DATA_FOLDER

Run it on an idle machine. Both tools first run once, so that their models are downloaded and compiled. No
vectors are cached. BERTopic gets the answers whole, and also cut into sentences as Argora reads them.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

ARGORA, PEER = Path(sys.executable).with_name("argora"), Path(__file__).with_name("bertopic_peer.py")
N_PRODUCTS = 2000
WRITE_INPUTS = """
import sys, pandas
from argora._text.passages import sentences
texts = pandas.read_csv(sys.argv[1])["text"]
pandas.DataFrame({"text": [t[start:end] for t in texts for start, end in sentences(t)]}).to_csv(sys.argv[2])
texts.head(300).to_csv(sys.argv[3])
"""


def measure(*command: str | Path, **environment: str) -> dict[str, float]:
    """The memory is that of the process and its helpers together, which is looked at five times a second."""
    start, most = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, **environment})
    with ThreadPoolExecutor(1) as pool:
        ending = pool.submit(os.wait4, process.pid, 0)
        while wait([ending], timeout=0.2).not_done:
            with suppress(psutil.Error):
                most = max(most, sum(own.memory_info().rss for own in (process, *process.children(recursive=True))))
    _, status, usage = ending.result()
    if status:
        sys.exit(f"Failed: {command}")
    seconds = {"seconds": time.perf_counter() - start, "processor_seconds": usage.ru_utime + usage.ru_stime}
    megabytes = round(max(usage.ru_maxrss, most / 1024) / 1024)
    return {name: round(value, 1) for name, value in seconds.items()} | {"megabytes": megabytes}


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def encoders(sentences: Path) -> dict[str, float]:
    """The peak is that of the encoder's largest 8-bit matrix product, again and again on every core."""
    import numpy as np
    import pandas as pd
    from sentence_transformers import SentenceTransformer

    from argora._models.encoders.graphs import RUNTIME_OPERATIONS, Graph
    from argora._models.hub import TORCH_REPOSITORY, WIDTH
    from argora._models.matcher import load_matcher
    from argora._models.runtime import one_thread_each, open_session, workers

    texts = list(dict.fromkeys(pd.read_csv(sentences, keep_default_na=False)["text"]))
    ours, theirs = load_matcher(None).encoder, SentenceTransformer(TORCH_REPOSITORY)
    graph, one, inputs = Graph(), np.array(1.0), {Graph.INPUT: np.ones((384, 384), dtype=np.uint8)}
    product = graph(
        "MatMulIntegerToFloat", Graph.INPUT, np.ones((384, 1536), dtype=np.int8), one, one, domain=RUNTIME_OPERATIONS
    )
    session = open_session(graph.to_bytes(np.uint8, product))
    ours.encodings(texts[:50]), theirs.encode(texts[:50])
    with one_thread_each():
        seconds = seconds_of(lambda: ours.encodings(texts))
        products = seconds_of(lambda: list(workers().map(lambda _: len(session.run(None, inputs)), range(N_PRODUCTS))))
    peak = 2 * 384**2 * 1536 * N_PRODUCTS / products
    operations = sum(len(own.ids) for own in ours.tokenizer.encode_batch(texts)) * 6 * 2 * 12 * WIDTH**2
    figures = {"gops": operations / seconds / 1e9, "peak_gops": peak / 1e9}
    return figures | {"encoder_times_faster": seconds_of(lambda: theirs.encode(texts)) / seconds}


def main(data: Path) -> None:
    austin = data / "austin/dataset_austin.csv"
    with tempfile.TemporaryDirectory() as folder:
        sentences, few, out = (Path(folder, name) for name in ("sentences.csv", "few.csv", "out"))
        # In a process of its own: a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-c", WRITE_INPUTS, austin, sentences, few], check=True)
        runs, ratios = {"help": measure(ARGORA, "--help")}, {}
        for source in (few, austin):
            runs["argora"] = measure(
                ARGORA, "summarize", source, "--out", out, "--quiet", ARGORA_CACHE=f"{folder}/cache"
            )
        measure(sys.executable, PEER, sentences, "text", f"{out}.json")
        for name, source in (("sentences", sentences), ("whole_answers", austin)):
            runs[f"bertopic_{name}"] = theirs = measure(sys.executable, PEER, source, "text", f"{out}.json")
            ratios[f"times_faster_{name}"] = theirs["seconds"] / runs["argora"]["seconds"]
            ratios[f"share_of_memory_{name}"] = runs["argora"]["megabytes"] / theirs["megabytes"]
        ratios |= encoders(sentences)
    print(json.dumps(runs | {name: round(ratio, 2) for name, ratio in ratios.items()}, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
