import shutil

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

import argora
from argora._models.encoders.encoder import Encoder
from argora._models.encoders.multilingual import Multilingual
from argora._models.hub import MULTILINGUAL
from argora._models.matcher import BUNDLED, load_matcher
from argora._training.matcher.recipe import read_recipe
from argora._training.transformer import encoder_folder


def test_format_1_opens_and_scores(root):
    scores = argora.match(
        ["Buses are late."], ["The bus is late", "Rent is high"], model=root / "tests/fixtures/matcher-format-1"
    )
    assert scores["1"]["k1"] > 10 * scores["1"]["k2"]


def test_format_1_with_its_own_encoder_and_features_opens_and_scores(root):
    folder = root / "tests/fixtures/own-matcher-format-1"
    scores = argora.match(["My worry is buses."], ["Code red", "Code green"], model=folder)
    assert scores["1"] == pytest.approx({"k1": 1, "k2": 0}, abs=1e-3)
    assert read_recipe(str(folder / "recipe.toml")).stages[1].kind == "tfidf"


def test_format_1_with_a_cross_encoder_opens_and_scores_only_the_candidates_again(root):
    plain, crossed = (
        argora.match(["Buses are late."], ["The bus is late", "Rent is high"], model=root / "tests/fixtures" / name)
        for name in ("matcher-format-1", "cross-encoder-format-1")
    )
    assert crossed["1"] == pytest.approx({"k1": 0.057, "k2": plain["1"]["k2"]}, abs=1e-3)


def test_weights_from_another_model_are_refused(root, tmp_path):
    shutil.copy(root / "tests/fixtures/matcher-format-1/weights.safetensors", tmp_path)
    shutil.copy(BUNDLED["default"] / "matcher.json", tmp_path)
    with pytest.raises(argora.ArgoraError, match="do not belong together"):
        argora.summarize(["Buses are late."], model=tmp_path)


def test_the_bundled_models_are_small_and_have_cards():
    assert sum(file.stat().st_size for file in BUNDLED["default"].rglob("*")) < 25e6
    for name, folder in BUNDLED.items():
        assert load_matcher(name).digest in (folder / "MODEL_CARD.md").read_text(encoding="utf-8")


def test_the_multilingual_graph_gives_its_publishers_vectors():
    texts = ["Die Mieten sind zu hoch", "房租太高", "الإيجار مرتفع جدا", "Les écoles ferment 🚌, dit-on"]
    theirs = SentenceTransformer(str(encoder_folder(MULTILINGUAL.repository))).encode(texts, normalize_embeddings=True)
    assert np.allclose(Encoder(Multilingual({})).encode(texts), theirs, atol=1e-5)


def test_the_multilingual_model_matches_across_languages_and_explains(tmp_path):
    texts = ["Die Mieten sind viel zu hoch.", "房租太高", "Le bus est toujours en retard.", "Keine Ahnung"]
    summary = argora.summarize(texts, key_points=["Rent is too high", "Buses are late"], model="multilingual")
    assert [[match.key_point for match in r.matches] for r in summary.responses] == [["k1"], ["k1"], ["k2"], []]
    assert (summary.responses[3].status, summary.warnings) == ("non_answer", ())
    summary.save(tmp_path)
    explained = argora.explain("1", "k1", run=tmp_path)
    assert explained.score == pytest.approx(summary.responses[0].matches[0].score, abs=1e-4)
    assert max(explained.words, key=lambda word: word.weight).text == "Mieten"


def test_the_fast_model_is_close_to_the_default(survey):
    texts = [response.text for response in survey.responses if response.answered]
    fast, default = (load_matcher(name).encoder.encode(texts) for name in ("fast", "default"))
    assert (fast * default).sum(axis=1).mean() > 0.85
    counted = argora.summarize(texts, key_points=survey.key_points, model="fast")
    shares = {point.id: point.share for point in counted.key_points}
    assert np.mean([abs(point.share - shares[point.id]) for point in survey.key_points]) < 0.02
