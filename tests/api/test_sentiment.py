import pytest

import argora

STAFF = [{"id": "staff", "text": "Staff", "kind": "theme"}]


@pytest.mark.parametrize("model", ["default", "multilingual", "fast"])
def test_each_match_has_a_sentiment_and_a_polite_request_is_no_praise(model):
    said = {
        "The staff were wonderful.": "positive",
        "The staff were rude to me.": "negative",
        "It would be lovely to have a few more staff, please.": "negative",
        "The staff": "neutral",
    }
    summary = argora.summarize(list(said), key_points=STAFF, model=model, strictness=0.2)
    assert {r.text: r.matches[0].sentiment for r in summary.responses} == said


def test_a_theme_divides_its_people_and_one_who_says_both_is_mixed(tmp_path):
    texts = ["The staff were kind.", "The staff were rude.", "Lovely staff.", "Great staff.", "The staff were kind."]
    summary = argora.summarize(texts, authors=[*"aabbc"], key_points=STAFF)
    assert summary.key_points[0].sentiment == {"positive": 2, "negative": 0, "neutral": 0, "mixed": 1}
    summary.save(tmp_path)
    assert argora.Summary.load(tmp_path).recount(0.3).key_points[0].sentiment == summary.key_points[0].sentiment
    assert summary.to_frame()[["positive", "mixed"]].values.tolist() == [[2, 1]]


def test_quotes_are_masked_with_the_answers():
    texts = ["The staff never answer on 0161 496 0123 when I ring", "The staff never answer the phone when I ring"]
    summary = argora.summarize(texts, key_points=STAFF)
    assert set(summary.key_points[0].quotes) == set(texts)
    assert "0161" not in str(summary.for_publishing(redact=True).to_dict()) + summary.to_html()
