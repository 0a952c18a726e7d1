"""What two ways to a faster encoder would cost in F1, on the first 400 answers of each English coded set.

    python benchmarks/shortcuts.py DATA_FOLDER

static   one scale for each layer's input, from Austin's sentences, in place of one for each token
clauses  a clause takes its tokens' states from its sentence, and is not read by itself
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, permutations
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import onnx
import pandas as pd
from coded import CodedSet, agreement

import argora
from argora._inputs.key_points import as_points
from argora._keypoints.analysis import Analysis
from argora._keypoints.matching.passages import sentence_of, split_passages
from argora._keypoints.rating import Rating
from argora._models.encoders.encoder import Encoder, unit_length
from argora._models.encoders.graphs import RUNTIME_OPERATIONS, Graph
from argora._models.encoders.vectors import Vectors
from argora._models.encoders.words import packed_words
from argora._models.matcher import load_matcher
from argora._models.runtime import Reader, open_session

MATCHER, N_ANSWERS = load_matcher(None), 400
WHOLE = MATCHER.encoder
NETWORK = replace(WHOLE.network, passing=True)


@dataclass
class Opened:
    read: Reader
    width, window, key, tokenizer_file = NETWORK.width, NETWORK.window, "0", NETWORK.tokenizer_file

    def open(self) -> Reader:
        return self.read


def static(windows: Sequence[np.ndarray]) -> Reader:
    model = onnx.load_from_string(NETWORK._graph())
    names = [node.input[0] for node in model.graph.node if node.op_type == "QuantizeLinear"]
    model.graph.output.extend(onnx.helper.make_empty_tensor_value_info(name) for name in names)
    session = open_session(model.SerializeToString())
    largest = [[np.abs(own).max() for own in session.run(names, {Graph.INPUT: ids})] for ids in windows]
    steps = iter(np.median(largest, axis=0) / 127)

    def product(graph: Graph, inputs: str, weight: np.ndarray) -> str:
        scales, step, zero = np.abs(weight).max(axis=1) / 63, np.array(next(steps)), np.array(128, dtype=np.uint8)
        whole, rounded = (
            (weight / scales[:, None]).round().T.astype(np.int8),
            graph("QuantizeLinear", inputs, step, zero),
        )
        return graph("MatMulIntegerToFloat", rounded, whole.copy(), step, scales, zero, domain=RUNTIME_OPERATIONS)

    with patch.object(Graph, "int8_product", product):
        return NETWORK.open()


def pooled_clauses(texts: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    found = split_passages(texts)
    parts = [(row, sentence_of(found.spans, row)) for row in np.flatnonzero(found.is_part).tolist()]
    for place, spans, states in WHOLE.states([found.texts[sentence] for _, sentence in parts]):
        (row, sentence), ids = parts[place], np.array(WHOLE.tokenizer.encode(found.texts[parts[place][1]]).ids)
        start, end = (edge - found.spans[sentence].start for edge in found.spans[row][:2])
        if own := [n for n, (first, last) in enumerate(spans[: len(ids)]) if last and start <= first < end]:
            words = packed_words(states[None, own] @ WHOLE._projection.T, WHOLE._stems[ids[None, own]])
            yield found.texts[row], unit_length(states[own].sum(axis=0)).tobytes() + words.tobytes()


def f1(coded: CodedSet, encoder: Encoder, known: Callable[[Sequence[str]], Any]) -> float:
    texts, ids = list(coded.answers["text"])[:N_ANSWERS], list(coded.codes["key_point_id"])
    (vectors := Vectors(encoder)).known.add(dict(known(texts)))
    rows = [argora.Response(id=str(n), text=text, topic=coded.about["topic"]) for n, text in enumerate(texts)]
    analysis, made = Analysis(rows, MATCHER, vectors), np.zeros((len(texts), len(ids)), dtype=bool)
    for scored in analysis.scores(analysis.key_points(as_points(coded.codes.to_dict("records"), source=""))).values():
        made[np.ix_(scored.rows, [ids.index(p.id) for p in scored.points])] = scored.making(0.4)
    return agreement(made, coded.pairs("labels")[:N_ANSWERS], coded.pairs("undecided")[:N_ANSWERS])["f1"]


def on_two_clauses(known: Callable[[Sequence[str]], Any]) -> str:
    """Made-up sentences that praise one thing and fault another, or ask for one thing and refuse another."""
    things, pairs = ("food", "bus", "website", "parking", "nurse", "delivery"), (("lovely", "awful"), ("good", "poor"))
    mixed = [f"The {a} was {x} but the {b} was {y}" for a, b in permutations(things, 2) for x, y in pairs]
    wishes = [
        f"{verb} more {what}"
        for verb, what in (("build", "roads"), ("plant", "trees"), ("hire", "police"), ("run", "buses"))
    ]
    sided = {f"Please {a} but do not {b}": (a, b) for a, b in permutations(wishes, 2)}
    (vectors := Vectors(WHOLE)).known.add(dict(known([*mixed, *sided])))
    clauses = list(compress((found := split_passages(mixed)).texts, found.is_part))
    felt = Rating(MATCHER, vectors, clauses).sentiments(clauses).argmax(axis=1) == np.arange(len(clauses)) % 2
    analysis = Analysis([argora.Response(id=text, text=text) for text in sided], MATCHER, vectors)
    points = analysis.key_points([argora.KeyPoint(id=wish, text=wish, kind="point") for wish in wishes])
    right = [{m.key_point for m in r.matches} == {sided[r.text][0]} for r in analysis.matched(points, 0.4)]
    return f"sentiment of clauses right {felt.mean():.2f}, only the wish counted {np.mean(right):.2f}"


def main(data: Path) -> None:
    sentences = split_passages(list(pd.read_csv(data / "austin/dataset_austin.csv")["text"][:400])).texts
    windows = [np.array([WHOLE.tokenizer.encode(text).ids[: NETWORK.window]]) for text in sentences]
    sets = [CodedSet(folder) for folder in sorted((data / "coded").iterdir()) if not folder.name.startswith("cimt")]
    ways = {"as it is": (WHOLE, lambda _: ()), "clauses": (WHOLE, pooled_clauses)}
    ways["static"] = Encoder(Opened(static(windows)), projection=WHOLE._projection), lambda _: ()
    for name in ("as it is", "clauses"):
        print(f"{name}: {on_two_clauses(ways[name][1])}", flush=True)
    for name, way in ways.items():
        print(f"{name}: {np.mean([f1(coded, *way) for coded in sets]):.3f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
