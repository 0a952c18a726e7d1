"""The engine's scores, held still. A change that moves them must raise ENGINE_VERSION and record them again:

ARGORA_RECORD=1 pytest tests/api/test_golden.py

The tolerance allows for the encoder's rounding on another kind of processor.
"""

import json
import os

import pytest

import argora
from argora._models.matcher import ENGINE_VERSION

LETTER = "Dear Sir,\n<p>My bus is never on time, and the rent keeps rising.</p> Mail me at jo@example.org\nRegards, Jo"
OPEN = ["Buses are unreliable", "Rents are too high", "Build more bike lanes", "Do not build more bike lanes"]
SIDES = ["Fireworks frighten animals", "Fireworks bring people together"]
VIEWS = ["Our dog hides for days", "Pets are terrified by the noise", "The display unites the town", "Yes", "N/A"]


def test_scores_change_only_with_the_engines_version(root, survey_rows):
    runs = {
        "open": argora.match([*(row["answer"] for row in survey_rows[:40]), LETTER], OPEN),
        "proposition": argora.match(VIEWS, SIDES, topic="We should ban fireworks"),
        "stances": argora.match(VIEWS, SIDES, topic="We should ban fireworks", stances=[1, 1, -1, 1, -1]),
    }
    scores = {f"{name} {id_}": list(row.values()) for name, table in runs.items() for id_, row in table.items()}
    path = root / f"tests/fixtures/scores-engine-{ENGINE_VERSION}.json"
    if os.environ.get("ARGORA_RECORD"):
        path.write_text(json.dumps({key: [round(score, 4) for score in row] for key, row in scores.items()}) + "\n")
    assert scores == {key: pytest.approx(row, abs=0.05) for key, row in json.loads(path.read_text()).items()}
