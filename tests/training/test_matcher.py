import csv
import json

import pytest

import argora

CODES = {"Code red": "buses", "Code green": "libraries", "Code blue": "potholes"}
FRAMES = ["We need to talk about {}.", "My worry is {}.", "Something must be done about {}.", "Please look at {}."]


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """Labels that no pretrained model could guess."""
    path = tmp_path_factory.mktemp("data") / "pairs.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["topic", "text", "key_point", "label"])
        for town in ("North", "South", "East", "West", "Centre"):
            for subject in CODES.values():
                for frame in FRAMES:
                    writer.writerows([town, frame.format(subject), code, int(CODES[code] == subject)] for code in CODES)
    return path


def test_a_model_learns_its_users_labels(pairs, command, tmp_path):
    command("train", "matcher", pairs, "--out", tmp_path, "--epochs", "15", "--learning-rate", "2e-3")
    summary = argora.summarize([f"What about {s}?" for s in CODES.values()], key_points=list(CODES), model=tmp_path)
    assert [response.matches[0].key_point for response in summary.responses] == ["k1", "k2", "k3"]
    assert summary.model_digest in (tmp_path / "MODEL_CARD.md").read_text()
    before, after = (
        json.loads(command("evaluate", "matcher", pairs, "--json", *model).stdout)
        for model in ([], ["--model", tmp_path])
    )
    assert after["f1"] > 0.9 > before["f1"]


def test_training_from_the_base_encoder_follows_the_seed(pairs, command, tmp_path):
    for name in ("a", "b"):
        command("train", "matcher", pairs, "--out", tmp_path / name, "--start", "base")
    assert (tmp_path / "a/weights.safetensors").read_bytes() == (tmp_path / "b/weights.safetensors").read_bytes()
