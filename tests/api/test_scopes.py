"""Which answers meet which key points, when topics and stances are partly given."""

import openpyxl
import pytest

import argora

BAN = "Should we ban fireworks?"
PETS = ["Fireworks terrify pets.", "Dogs and cats are frightened by fireworks.", "Fireworks scare animals."]
JOY = ["Fireworks bring people joy.", "Fireworks are great fun for families.", "People love firework displays."]
BUSES = ["The buses are late.", "My bus is never on time.", "Buses are unreliable."]


def test_a_bare_yes_or_no_takes_its_side_but_makes_no_point():
    summary = argora.summarize(["Yes", "Yes please!", "No", "Nah", *PETS], topic=BAN)
    assert [(r.stance, r.status) for r in summary.responses[:4]] == [(s, "unmatched") for s in (1, 1, -1, -1)]
    assert [(point.people, point.base) for point in summary.key_points if point.kind == "point"] == [(3, 7)]


@pytest.mark.parametrize(
    ("topic", "kind", "has_sides"),
    [("Problems that need fixing", None, False), (BAN, "question", False), ("Fireworks ban", "proposition", True)],
)
def test_the_kind_of_a_topic_can_be_given(topic, kind, has_sides):
    summary = argora.summarize([*PETS, *JOY], topic=topic, topic_kind=kind)
    assert {point.stance is not None for point in summary.key_points} == {has_sides}


def test_a_neutral_answer_meets_both_sides(tmp_path):
    summary = argora.summarize(
        [*PETS, *JOY, "Fireworks upset my dog."], topic=BAN, stances=[1] * 3 + [-1] * 3 + ["unsure"]
    )
    summary.save(tmp_path)
    assert [(point.stance, point.people, point.base) for point in summary.key_points] == [(1, 4, 4), (-1, 3, 4)]


def test_a_point_without_a_side_does_not_match_its_opposite_under_a_stance_column():
    texts = ["Build more bike lanes.", "Do not build more bike lanes."] * 2
    summary = argora.summarize(texts, stances=[1, -1] * 2, key_points=["We need more bike lanes"])
    assert [response.status for response in summary.responses] == ["matched", "unmatched"] * 2


@pytest.mark.parametrize(
    "columns", [{"topic": [BAN] * 6 + [None] * 3}, {"topic": BAN, "stances": [1] * 3 + [-1] * 3 + [None] * 3}]
)
def test_discovering_more_leaves_the_users_point_its_answers(columns):
    summary = argora.summarize(PETS + JOY + BUSES, key_points=["Fireworks scare pets"], discover_more=True, **columns)
    (own,) = (point for point in summary.key_points if not point.discovered)
    assert (own.people, own.base) == (3, 9)
    again = argora.summarize(PETS + JOY + BUSES, key_points=summary.key_points, **columns)
    assert [r.matches for r in again.responses] == [r.matches for r in summary.responses]


def test_given_and_discovered_points_share_the_one_topic():
    summary = argora.summarize(BUSES + PETS, topic="What should change?", key_points=BUSES[:1], discover_more=True)
    assert {point.topic for point in summary.key_points} == {"What should change?"}


def test_topics_match_in_any_case_and_strays_are_flagged():
    points = [{"key_point": "Buses are late", "topic": "travel"}, {"key_point": "Rent is high", "topic": "Homes"}]
    summary = argora.summarize(BUSES + PETS, topic=["Travel"] * 3 + ["Noise"] * 3, key_points=points)
    assert summary.totals["matched"] == 3
    assert ["Rent is high" in summary.warnings[0], "Noise" in summary.warnings[1]] == [True, True]


def test_a_parent_on_another_topic_counts_only_its_own_base(tmp_path):
    points = [{"id": "a", "text": "Noise", "topic": "A"}, {"text": "Buses are late", "topic": "B", "parent": "a"}]
    summary = argora.summarize(["Too loud", *BUSES], topic=["A", "B", "B", "B"], key_points=points)
    summary.save(tmp_path)
    assert all(point.subtree_people <= point.base for point in summary.key_points)


def test_a_parent_can_be_deleted_from_the_workbook(tmp_path):
    points = [{"id": "a", "text": "Buses are bad"}, {"id": "b", "text": "Buses are late", "parent": "a"}]
    argora.summarize(BUSES, key_points=points).save(tmp_path)
    book = openpyxl.load_workbook(tmp_path / "results.xlsx")
    book.active.delete_rows(next(cell.row for row in book.active for cell in row if cell.value == "Buses are bad"))
    book.save(tmp_path / "edited.xlsx")
    assert [(p.id, p.people) for p in argora.summarize(BUSES, key_points=tmp_path / "edited.xlsx").key_points] == [
        ("b", 3)
    ]


def test_a_row_is_explained_under_each_topic_that_it_answers():
    points = [{"text": "Buses are late", "topic": topic} for topic in "AB"]
    run = argora.summarize(BUSES[:1] * 2, ids=[1, 1], topic=["A", "B"], key_points=points)
    assert [argora.explain(1, point, run=run).topic for point in ("k1", "k2")] == ["A", "B"]
