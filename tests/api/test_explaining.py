import math

import pytest

import argora

TEXT, KEY_POINT = "Honestly, my bus is never on time, never.", "Buses are unreliable."
METHODS = ["tokens", "loo", "lime", "shapley"]


@pytest.mark.parametrize("side", ["text", "key_point"])
@pytest.mark.parametrize("method", METHODS)
def test_each_word_has_offsets_and_the_score_is_the_products(method, side):
    explanation = argora.explain(TEXT, KEY_POINT, method=method, side=side)
    source = TEXT if side == "text" else KEY_POINT
    assert [source[word.start : word.end] for word in explanation.words] == [w.strip(",.") for w in source.split()]
    assert explanation.score == pytest.approx(argora.match([TEXT], [KEY_POINT])["1"]["k1"], abs=1e-5)
    assert max(explanation.words, key=lambda word: word.weight).text in ("bus", "never", "Buses", "unreliable")


@pytest.mark.parametrize("side", ["text", "key_point"])
def test_shapley_values_add_up_to_the_score(side):
    explanation = argora.explain(f"I live on the hill. {TEXT}", KEY_POINT, method="shapley", side=side)
    assert sum(word.weight for word in explanation.words) == pytest.approx(explanation.score, abs=1e-5)


def test_token_weights_lead_to_the_score():
    explanation = argora.explain(TEXT, KEY_POINT, topic="What should change in the town?")
    steps = explanation.steps
    assert explanation.base + sum(word.weight for word in explanation.words) == pytest.approx(steps.similarity)
    assert 0 < explanation.base < steps.similarity / 2
    assert 1 / (1 + math.exp(-sum(steps.point_terms.values()))) == pytest.approx(steps.same_point, abs=1e-5)
    assert steps.same_point * steps.same_side == pytest.approx(explanation.score, abs=1e-5)


@pytest.mark.parametrize("method", ["lime", "shapley"])
def test_sampling_follows_the_seed(method):
    text = "Every single morning this winter my bus to work has turned up late or not at all"
    first, again, other = (argora.explain(text, KEY_POINT, method=method, seed=s, samples=64) for s in (1, 1, 2))
    assert first == again != other


def test_a_saved_run_is_explained_with_its_own_scores_and_shading(survey, tmp_path):
    survey.save(tmp_path)
    for response in [response for response in survey.responses if response.matches][:8]:
        match = response.matches[0]
        explanation = argora.explain(response.id, match.key_point, run=tmp_path)
        assert explanation.matched
        assert explanation.score == pytest.approx(match.score, abs=1e-4)
        weights = {(word.start, word.end): word.weight for word in explanation.words}
        assert [weights[start, end] for start, end, _ in match.words] == pytest.approx(
            [w[2] for w in match.words], abs=2e-3
        )


def test_a_rejected_opposite_is_called_one():
    texts = ["Build more bike lanes."] * 4 + ["Do not build more bike lanes.", "Fix the potholes."]
    run = argora.summarize(texts, key_points=["We need more bike lanes", "The roads need repair"])
    explanation = argora.explain("5", run=run, method="loo")
    assert (explanation.key_point, explanation.matched) == ("We need more bike lanes", False)
    assert "opposite" in explanation.verdict
    assert min(explanation.words, key=lambda word: word.weight).text == "not"


def test_any_score_function_can_be_explained():
    def overlap(pairs):
        return [0.5 + len(set(text.split()) & set(point.split())) for text, point in pairs]

    explanation = argora.explain("red buses run late", "late buses", score=overlap, method="shapley")
    assert [word.weight for word in explanation.words] == pytest.approx([0, 1, 0, 1])
    assert (explanation.base, explanation.score) == pytest.approx((0.5, 2.5))
    fallback = argora.explain("red buses run late", "late trains", score=overlap, side="key_point")
    assert (fallback.method, [word.weight for word in fallback.words]) == ("loo", [1, 0])
    assert "tokens" in fallback.notes[0]


def test_a_word_table_puts_the_subject_first(survey):
    point = next(point for point in survey.key_points if "librar" in point.text)
    table = argora.word_table(survey, point.id)
    assert table.words[0].text == point.telling_words[0] == "library"
    assert table.words[0].passages <= table.passages
    assert "library" in table._repr_html_()
    assert table.to_dict()["words"][0]["text"] == "library"
    with pytest.raises(argora.ArgoraError, match="1 or more"):
        argora.word_table(survey, point.id, passages=0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " "}, "at least one word"),
        ({"key_point": None}, "key point"),
        ({"method": "magic"}, "tokens, loo"),
        ({"side": "left"}, "side"),
        ({"score": lambda pairs: [1.0]}, "one finite number"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(argora.ArgoraError, match=cause):
        argora.explain(**{"text": TEXT, "key_point": KEY_POINT, **arguments})


def test_a_run_is_not_explained_with_another_model(survey, root):
    with pytest.raises(argora.ArgoraError, match=survey.model_digest):
        argora.explain("1", run=survey, model=root / "tests/fixtures/matcher-format-1")
