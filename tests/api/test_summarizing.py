import math
import random

import pandas as pd
import pytest

import argora

LATE_BUSES = [
    f"{subject} {complaint}."
    for subject in ("The buses", "Our buses", "Local buses", "Buses in this town", "The city buses")
    for complaint in (
        "are late",
        "are always late",
        "never run on time",
        "keep turning up late",
        "are often delayed",
        "run behind schedule",
    )
]
OTHER_POINTS = [
    *["Rent is too high.", "Rents are far too expensive.", "The rent here is unaffordable.", "Renting costs too much."],
    *["Fix the potholes.", "The roads are full of potholes.", "Potholes need repairing.", "Too many potholes."],
    *["Keep the library open.", "Do not close the library.", "Our library must stay open.", "Save the library."],
]


def points_of(summary, index):
    return {point.id for point in points(summary)} & {match.key_point for match in summary.responses[index].matches}


def points(summary):
    return [point for point in summary.key_points if point.kind == "point"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Build more bike lanes.", "Do not build more bike lanes."),
        ("Taxes are too high", "Taxes are too low"),
        ("The school day should be longer.", "The school day should be shorter."),
        ("I support the new stadium.", "I oppose the new stadium."),
        ("The staff were friendly.", "The staff were rude."),
    ],
)
def test_opposites_are_two_points_that_oppose_each_other(one, other):
    first, second = points(argora.summarize([one] * 8 + [other] * 8))
    assert {first.text, second.text} == {one.rstrip("."), other.rstrip(".")}
    assert (first.people, second.people) == (8, 8)
    assert (first.opposes, second.opposes) == ((second.id,), (first.id,))


@pytest.mark.parametrize(
    ("text", "key_point"),
    [
        ("My bus is never on time.", "Buses are unreliable."),
        ("I don't feel safe walking home after dark.", "The streets are dangerous at night."),
        ("Nobody can afford to rent here.", "Rents are too high."),
    ],
)
def test_a_negation_can_agree(text, key_point):
    assert argora.summarize([text], key_points=[key_point]).responses[0].status == "matched"


def test_one_sentence_can_make_two_points():
    text = "Rent is too high and the buses are always late."
    summary = argora.summarize([text, *LATE_BUSES[:5], *OTHER_POINTS])
    passages = {text[match.start : match.end].rstrip(".") for match in summary.responses[0].matches}
    assert passages == {"Rent is too high", "the buses are always late"}
    assert len(points_of(summary, 0)) == 2


def test_an_author_counts_once():
    (point,) = points(argora.summarize(LATE_BUSES[:12], authors=["a"] * 10 + ["b", "c"]))
    assert (point.people, point.mentions, point.base) == (3, 12, 3)


def test_a_campaign_is_counted_and_flagged_but_does_not_swamp_the_rest():
    campaign = "I object to the proposed quarry because it will ruin the valley."
    summary = argora.summarize([campaign] * 500 + LATE_BUSES + OTHER_POINTS)
    assert len({response.matches for response in summary.responses[:500]}) == 1
    assert any("campaign" in warning for warning in summary.warnings)
    assert [point.people for point in points(summary)] == [500, 30, 4, 4, 4]


def test_the_order_of_rows_changes_nothing(survey, survey_rows):
    rows = random.Random(0).sample(survey_rows, len(survey_rows))
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    shuffled = argora.summarize(columns["answer"], ids=columns["id"], groups={"age": columns["age"]})
    assert shuffled.key_points == survey.key_points
    assert {r.id: r for r in shuffled.responses} == {r.id: r for r in survey.responses}


def test_passing_key_points_back_gives_the_same_matches(survey, tmp_path):
    survey.save(tmp_path)
    for key_points in (survey.key_points, tmp_path / "summary.json", tmp_path / "results.xlsx"):
        again = argora.summarize([response.text for response in survey.responses], key_points=key_points)
        assert [r.matches for r in again.responses] == [r.matches for r in survey.responses]


def test_non_answers_are_counted_apart():
    summary = argora.summarize(["No comment", "N/A", "Don't know", "-", "see above"] * 40 + LATE_BUSES)
    assert summary.totals["non_answer"] == 200
    assert [(point.people, point.share) for point in points(summary)] == [(30, 1.0)]


def test_every_value_gets_a_status():
    summary = argora.summarize([None, math.nan, "", " ", 42, pd.NA, *LATE_BUSES[:3]])
    assert [r.status for r in summary.responses] == ["empty"] * 4 + ["non_answer", "empty"] + ["matched"] * 3
    totals = summary.totals
    assert totals.pop("rows") == sum(totals.values()) - totals["people"] == 9


def test_a_missing_group_is_a_group():
    frame = pd.DataFrame({"answer": LATE_BUSES[:4], "age": [20, 20, 70, None]}, index=[9, 3, 7, 1])
    (point,) = points(argora.summarize(frame["answer"], groups={"age": frame["age"]}))
    assert {value: share.people for value, share in point.groups["age"].items()} == {"20": 2, "70": 1, "(not given)": 1}


@pytest.mark.parametrize("stop", [".", ""])
def test_a_point_at_the_end_of_a_long_answer_is_found(stop):
    filler = f"I have lived here for many years and went to see my aunt last week{stop} " * 27
    summary = argora.summarize([f"{filler}Close the airport{stop}"], key_points=["The airport should be closed"])
    (match,) = summary.responses[0].matches
    assert "Close the airport" in summary.responses[0].text[match.start : match.end]


@pytest.mark.parametrize("n_rows", [0, 1, 3, 20])
def test_small_input_gives_a_result_that_can_be_saved(n_rows, tmp_path):
    summary = argora.summarize((OTHER_POINTS + LATE_BUSES)[:n_rows])
    summary.save(tmp_path)
    assert summary.totals["matched"] == (n_rows if n_rows > 1 else 0)
    assert bool(summary.key_points) != any("No key points" in warning for warning in summary.warnings)


def test_where_nearly_all_make_one_point_only_the_stray_is_left():
    summary = argora.summarize([*LATE_BUSES, "I like cheese"])
    assert [point.people for point in points(summary)] == [30]
    assert [r.text for r in summary.responses if r.status == "unmatched"] == ["I like cheese"]
    assert "I like cheese" in summary.to_html()


def test_other_scripts_are_kept_whole_with_a_warning(tmp_path):
    texts = ["Les écoles ferment", "房租太高", "الإيجار مرتفع جدا", "🚌 The buses are late 😡"] * 3
    summary = argora.summarize(texts)
    summary.save(tmp_path)
    assert [response.text for response in argora.Summary.load(tmp_path).responses] == texts
    assert any("multilingual" in warning for warning in summary.warnings)


def test_group_shares_have_their_own_denominators():
    texts = (
        ["The buses are late."] * 9 + ["Fix the potholes."] + ["The buses are late."] * 90 + ["Fix the potholes."] * 910
    )
    summary = argora.summarize(texts, groups={"g": ["A"] * 10 + ["B"] * 1000}, key_points=["Buses are late"])
    a, b = summary.key_points[0].groups["g"].values()
    assert (a.share, a.base, b.share, b.base) == (0.9, 10, 0.09, 1000)
    assert a.interval == pytest.approx((0.596, 0.982), abs=1e-3)


def test_more_points_can_be_discovered_beside_the_users():
    summary = argora.summarize(LATE_BUSES + OTHER_POINTS, key_points=["Buses are unreliable"], discover_more=True)
    assert [(point.people, point.discovered) for point in points(summary)] == [(30, False), *[(4, True)] * 3]
    assert not any("bus" in point.text.lower() for point in summary.key_points if point.discovered)


def test_each_topic_gets_its_own_points():
    summary = argora.summarize(LATE_BUSES[:6] + OTHER_POINTS[:4], topic=["Travel"] * 6 + ["Homes"] * 4)
    assert [(point.topic, point.people, point.base) for point in points(summary)] == [
        ("Homes", 4, 4),
        ("Travel", 6, 6),
    ]


def test_points_and_answers_take_a_side_on_a_proposition():
    pro = ["Fireworks terrify pets.", "Dogs and cats are frightened by fireworks.", "Fireworks scare animals."]
    con = ["Fireworks bring people joy.", "Fireworks are great fun for families.", "People love firework displays."]
    summary = argora.summarize(pro + con, topic="We should ban fireworks")
    assert [response.stance for response in summary.responses] == [1, 1, 1, -1, -1, -1]
    assert {point.stance for point in points(summary)} == {1, -1}


def test_discovered_points_are_short_and_in_the_respondents_words(survey):
    said = " ".join(response.text for response in survey.responses).casefold()
    for point in survey.key_points:
        assert point.text.casefold() in said
        assert len(point.text.split()) <= 15
        assert point.text.split()[0] not in ("It", "This", "They", "And")


def test_match_gives_the_scores_that_summarize_counts(survey):
    scores = argora.match([r.text for r in survey.responses], survey.key_points, ids=[r.id for r in survey.responses])
    for response in survey.responses:
        assert len(scores[response.id]) == len(survey.key_points)
        for match in response.matches[:1]:
            assert scores[response.id][match.key_point] == pytest.approx(match.score, abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"authors": ["a"]}, "authors"),
        ({"detail": "much"}, "coarse"),
        ({"themes": -1}, "whole number"),
        ({"themes": 3, "key_points": ["Buses are late"]}, "discover more"),
        ({"strictness": 2}, "strictness"),
        ({"model": "no-such-folder"}, "matcher.json"),
        ({"stances": ["maybe", "for"]}, "maybe"),
        ({"topic": "Buses", "key_points": [{"text": "Late", "topic": "Trains"}]}, "Trains"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(argora.ArgoraError, match=cause):
        argora.summarize(LATE_BUSES[:2], **arguments)
