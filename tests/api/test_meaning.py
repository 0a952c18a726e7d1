"""A count means what its label says. All texts are made up."""

from itertools import permutations

import pandas as pd
import pytest

import argora

BUSES = [
    "The buses are never on time.",
    "The buses are spotless and the drivers are lovely.",
    "Bus fares keep going up.",
    "My rent is far too high.",
]


def counted(texts, points, **options):
    """By key point, the numbers of the texts that it counts."""
    summary = argora.summarize(texts, key_points=points, **options)
    return {
        point.text: [n for n, r in enumerate(summary.responses) if any(m.key_point == point.id for m in r.matches)]
        for point in summary.key_points
    }


@pytest.fixture(scope="module")
def score_in_survey(survey, survey_rows):
    """A text's score for a key point, among the example survey's answers and points."""

    def score(text, point):
        texts, points = [row["answer"] for row in survey_rows], [p.text for p in survey.key_points]
        return argora.match([text, *texts], [point, *points])["1"]["k1"]

    return score


@pytest.mark.parametrize(
    ("point", "makes", "does_not"),
    [
        ("Time the traffic lights", "The traffic lights are so badly timed.", "TRAFFIC!!"),
        ("Time the traffic lights", "Synchronise the lights on the ring road.", "Do something about the traffic."),
        ("The cost of electricity is too high", "My electric bill is outrageous.", "Bus fares keep going up."),
        ("The museum is crowded", "The museum is far too crowded.", "The museum."),
        ("Open the pool on Sundays", "I wish we could swim on a Sunday.", "The pool is too cold."),
        ("The ferry is too expensive", "I take the ferry daily. It is too expensive.", "I take the ferry daily."),
    ],
)
def test_a_passage_must_assert_or_imply_the_point(score_in_survey, point, makes, does_not):
    assert score_in_survey(makes, point) >= 0.4 > score_in_survey(does_not, point)


@pytest.mark.parametrize(
    ("point", "makes", "does_not"),
    [
        ("The cost of electricity is too high", "The cost of power is too high.", "The cost of living is too high."),
        ("The room was cold", "My bedroom was freezing.", "The food was cold."),
        ("More paramedics", "There are not enough paramedics.", "The paramedics were amazing."),
        ("The nurses are excellent", "So thankful for the nurses!", "More nurses please."),
        ("The museum is crowded", "The museum is packed.", "The museum."),
    ],
)
def test_with_no_rival_a_look_alike_another_tone_or_a_mention_is_no_match(point, makes, does_not):
    made, not_made = (argora.match([text], [{"text": point, "kind": "point"}])["1"]["k1"] for text in (makes, does_not))
    assert made >= 0.4 > not_made


def test_why_not_says_that_praise_is_no_request():
    assert "praises" in argora.explain("The paramedics were amazing.", "More paramedics").verdict


@pytest.mark.parametrize("topic", [None, "We should limit the number of foreign students"])
def test_a_denied_or_rejected_view_is_not_made(topic):
    held = [
        "Foreign students take jobs away from our graduates.",
        "There is no doubt that foreign students take away jobs.",
        "People say foreign students take away jobs. They are right.",
    ]
    not_held = [
        "I do not believe that foreign students take away jobs.",
        "It is a myth that foreign students take away jobs.",
        "They claim foreign students take away jobs, but that is wrong.",
        "People say foreign students take away jobs. That is untrue.",
    ]
    points = ["Foreign students take away jobs", "Foreign students pay fees that universities need"]
    found = counted([*held, *not_held, "Universities would go broke without their fees."], points, topic=topic)
    assert found[points[0]] == [0, 1, 2]


def test_a_theme_counts_every_side_and_a_point_only_its_own():
    points = ["Bus services", "Buses are late", "Housing"]
    summary = argora.summarize(BUSES, key_points=points)
    assert {p.text: p.kind for p in summary.key_points} == dict(zip(points, ("theme", "point", "theme"), strict=True))
    assert counted(BUSES, points) == {"Bus services": [0, 1, 2], "Buses are late": [0], "Housing": [3]}


def test_a_theme_counts_everyone_under_its_points_and_explains_them(tmp_path):
    points = [{"id": "t", "text": "Section 4", "kind": "theme"}, {"id": "p", "text": "Rent is too high", "parent": "t"}]
    assert counted(BUSES, points) == {"Section 4": [3], "Rent is too high": [3]}
    summary = argora.summarize(BUSES, key_points=points)
    explained = argora.explain("4", "t", run=summary)
    assert explained.score == pytest.approx(summary.responses[3].matches[0].score, abs=1e-4)
    assert any("under it" in note for note in explained.notes)


def test_a_description_or_examples_give_a_code_its_meaning_and_come_back_from_the_workbook(summarized, tmp_path):
    frame = pd.DataFrame(
        {
            "key_point": ["Code A", "Code B"],
            "kind": ["Theme", "key point"],
            "description": ["buses and public transport", None],
            "examples": [None, "Rents are too high\nI cannot afford my flat"],
        }
    )
    assert counted(BUSES, frame) == {"Code A": [0, 1, 2], "Code B": [3]}
    first = argora.summarize(BUSES, key_points=frame)
    first.save(tmp_path / "first")
    for name in ("results.xlsx", "summary.json"):
        assert argora.summarize(BUSES, key_points=tmp_path / "first" / name).key_points == first.key_points


def test_an_unknown_kind_is_refused():
    with pytest.raises(argora.ArgoraError, match="neither theme nor point"):
        argora.summarize(BUSES, key_points=[{"text": "Buses", "kind": "subject"}])


def test_a_point_that_nobody_comes_near_moves_no_score(survey, survey_rows):
    texts, points = [row["answer"] for row in survey_rows], [point.text for point in survey.key_points]
    before, after = (pd.DataFrame(argora.match(texts, own)) for own in (points, [*points, "Teach Latin to astronauts"]))
    assert (before - after.loc[before.index]).abs().max(axis=None) < 0.02


def test_filler_buys_no_match_and_hides_none():
    filler = " ".join(f"In week {n} I walked the dog and then had lunch." for n in range(40))
    texts = ["The town has changed a lot.", "Close the airport."]
    short, long = (
        argora.match([*own, *BUSES], ["Close the airport"]) for own in (texts, [f"{filler} {t}" for t in texts])
    )
    assert long["1"]["k1"] < 0.1 and long["2"]["k1"] >= 0.4
    assert long["2"]["k1"] <= short["2"]["k1"] + 0.02


def test_why_not_names_the_part_that_is_not_covered():
    explained = argora.explain("The traffic is terrible.", "Time the traffic lights")
    nearest = {one.word: one for one in explained.alignment}
    assert not explained.matched and "“lights”" in explained.verdict
    assert nearest["traffic"].nearest == "traffic" and nearest["traffic"].cosine > nearest["lights"].cosine


def test_why_not_says_that_a_view_was_rejected():
    explained = argora.explain("People say that the buses are late. That is untrue.", "The buses are late")
    assert not explained.matched and "rejects it" in explained.verdict


def test_a_sentence_is_not_counted_for_what_one_of_its_clauses_refuses():
    wishes = ["build more roads", "plant more trees", "hire more police", "run more buses"]
    pairs = list(permutations(wishes, 2))
    found = counted([f"Please {a} but do not {b}" for a, b in pairs], [{"text": w, "kind": "point"} for w in wishes])
    assert any(found.values()) and all(pairs[n][0] == wish for wish, rows in found.items() for n in rows)
