import json
import shutil
import tomllib

import pytest

import argora
from argora._models.matcher import load_matcher

CODES = {"Code red": "buses", "Code green": "libraries", "Code blue": "potholes"}


def test_a_model_learns_its_users_labels(pairs, command, tmp_path):
    command("train", "matcher", pairs, "--out", tmp_path, "--epochs", "15", "--learning-rate", "2e-3")
    summary = argora.summarize([f"What about {s}?" for s in CODES.values()], key_points=list(CODES), model=tmp_path)
    assert [response.matches[0].key_point for response in summary.responses] == ["k1", "k2", "k3"]
    assert summary.model_digest == (matcher := load_matcher(tmp_path)).identity
    assert matcher.digest in (tmp_path / "MODEL_CARD.md").read_text()
    before, after = (
        json.loads(command("evaluate", "matcher", pairs, "--json", *model).stdout)
        for model in ([], ["--model", tmp_path])
    )
    assert after["f1"] > 0.9 > before["f1"]


def test_training_from_the_base_encoder_follows_the_seed(pairs, command, tmp_path):
    for name in ("a", "b"):
        command("train", "matcher", pairs, "--out", tmp_path / name, "--start", "base")
    assert (tmp_path / "a/weights.safetensors").read_bytes() == (tmp_path / "b/weights.safetensors").read_bytes()


def test_a_copied_recipe_trains_on_a_users_encoder_and_texts(pairs, tiny, survey_file, command, tmp_path):
    shown = command("train", "matcher", "--recipe", "tsdae-snn", "--show-recipe").stdout
    assert [stage["method"] for stage in tomllib.loads(shown)["stages"]] == ["tsdae", "siamese"]
    (tmp_path / "mine.toml").write_text(shown.replace("2e-05", "5e-3").replace("epochs = 3", "epochs = 8"))
    asked = ["--recipe", tmp_path / "mine.toml", "--encoder", tiny("bert"), "--texts", survey_file, "--json"]
    record = json.loads(command("train", "matcher", pairs, *asked, "--out", tmp_path / "model").stdout)
    assert record["other_data"]["texts"] > 100
    assert len(record["held_out_topics"]) == 1
    assert record["held_out_figures"]["f1"] > 0.9

    moved = shutil.move(tmp_path / "model", tmp_path / "moved")
    summary = argora.summarize([f"My worry is {s}." for s in CODES.values()], key_points=list(CODES), model=moved)
    assert [response.matches[0].key_point for response in summary.responses] == ["k1", "k2", "k3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--recipe", "snm"], "one of: alshomary, argora, enigma, snn, snn-in-order, snn-pos, tsdae-snn"),
        (["--features", "pos"], "needs a siamese or cross-encoder recipe"),
        (["--recipe", "snn", "--anchor", "1"], "--anchor does not apply to the method siamese"),
        (["--texts", "README.md"], "Add --adapt"),
        (["--held-out", "0.9"], "held_out: Input should be less than or equal to 0.5"),
    ],
)
def test_mistakes_are_named_before_any_work(pairs, command, tmp_path, arguments, message):
    assert message in command("train", "matcher", pairs, "--out", tmp_path / "model", *arguments, status=2).stderr
    assert not (tmp_path / "model").exists()
