"""Models can be replaced, and a result says which one counted."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

import argora
from argora._inputs.key_points import as_points
from argora._inputs.values import rows_from_values
from argora._keypoints.analysis import Analysis
from argora._models import matcher as matchers
from argora._models.encoders.vectors import Vectors

TEXTS = ["The buses are always late", "Buses are late again", "My rent is far too high", "Rent is too high here"]
POINTS = ["Buses are late", "Rent is too high"]


class Words:
    def __init__(self, width=256):
        self.vectorizer = HashingVectorizer(n_features=width, stop_words="english")

    def encode(self, texts):
        return self.vectorizer.transform(texts).toarray()


def made(summary):
    return [[match.key_point for match in response.matches] for response in summary.responses]


def test_any_object_with_encode_is_a_model():
    texts = [*TEXTS, "Coaches never arrive punctually"]
    summary = argora.summarize(texts, key_points=POINTS, model=Words())
    assert made(summary) == [["k1"], ["k1"], ["k2"], ["k2"], []] and summary.model == "Words"
    assert summary.model_digest != argora.summarize(texts, key_points=POINTS, model=Words(128)).model_digest


def test_scoring_again_does_not_swap_the_users_model_unasked():
    summary = argora.summarize(TEXTS, key_points=POINTS, model=Words())
    with pytest.raises(argora.ArgoraError, match="scored with Words"):
        argora.rescore(summary)
    assert any("in place of Words" in warning for warning in argora.rescore(summary, model="default").warnings)


def test_an_encoder_that_returns_no_vectors_is_refused():
    broken = Words()
    broken.encode = lambda texts: [1.0] * len(texts)
    with pytest.raises(argora.ArgoraError, match="vector for each text"):
        argora.summarize(TEXTS, model=broken)


def test_the_scorer_can_be_replaced():
    class Everything:
        def __init__(self, answers, points):
            self.n_points = len(points)

        def probabilities(self, reading):
            return np.ones((len(reading.vectors), self.n_points))

    matcher, rows = matchers.load_matcher(None), rows_from_values(TEXTS)
    analysis = Analysis(rows, matcher, Vectors(matcher.encoder))
    points = analysis.key_points(as_points(["Buses are late", "Rents are too high"], source=""))
    lenient = Analysis(rows, matcher, Vectors(matcher.encoder), scorer=Everything)
    assert [[point.people for point in one.counts(points, 0.4)] for one in (analysis, lenient)] == [[2, 2], [4, 4]]


def test_an_identity_covers_the_engine(monkeypatch):
    matcher = matchers.load_matcher(None)
    before = matcher.identity
    monkeypatch.setattr(matchers, "ENGINE_VERSION", matchers.ENGINE_VERSION + 1)
    assert replace(matcher).identity != before


def test_a_folder_that_rests_on_the_first_fast_model_takes_todays_and_says_so(tmp_path, caplog):
    fast = matchers.load_matcher("fast")
    replace(fast, name="mine", weights={n: w for n, w in fast.weights.items() if n != "words.weight"}).save(tmp_path)
    summary = argora.summarize(TEXTS, key_points=POINTS, model=tmp_path)
    assert (made(summary), summary.model) == ([["k1"], ["k1"], ["k2"], ["k2"]], "mine")
    assert "calibrate it again" in caplog.text


def test_an_old_run_is_refreshed_by_the_command_that_explain_names(root, command, tmp_path):
    run = shutil.copytree(root / "tests/fixtures/reviewed-run-format-1", tmp_path / "run")
    old = argora.Summary.load(run)
    response = next(response for response in old.responses if response.matches)
    explain = "explain", "--run", run, response.id
    (run / "summary.json").write_text((run / "summary.json").read_text().replace(old.model_digest, "0" * 16))
    assert "--rescore" in command(*explain, status=2).stderr
    command("recount", run, "--rescore", "--out", tmp_path / "new")
    new = argora.Summary.load(tmp_path / "new")
    assert new.model_digest == matchers.load_matcher(None).identity
    assert [(r.text, r.decisions, r.audit) for r in new.responses] == [
        (r.text, r.decisions, r.audit) for r in old.responses
    ]
    command("explain", "--run", tmp_path / "new", response.id)


def test_scoring_again_with_the_same_model_changes_nothing(survey):
    assert argora.rescore(survey).to_dict() == survey.to_dict()
