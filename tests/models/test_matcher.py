import shutil

import pytest

import argora
from argora._models.matcher import BUNDLED


def test_format_1_opens_and_scores(root):
    scores = argora.match(
        ["Buses are late."], ["The bus is late", "Rent is high"], model=root / "tests/fixtures/matcher-format-1"
    )
    assert scores["1"]["k1"] > 10 * scores["1"]["k2"]


def test_weights_from_another_model_are_refused(root, tmp_path):
    shutil.copy(root / "tests/fixtures/matcher-format-1/weights.safetensors", tmp_path)
    shutil.copy(BUNDLED / "matcher.json", tmp_path)
    with pytest.raises(argora.ArgoraError, match="do not belong together"):
        argora.summarize(["Buses are late."], model=tmp_path)


def test_the_bundled_model_is_small_and_has_a_card():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 15e6
    assert argora.summarize([]).model_digest in (BUNDLED / "MODEL_CARD.md").read_text(encoding="utf-8")
