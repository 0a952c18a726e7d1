"""Editing the code frame, and projects with several questions or waves."""

import csv

import pandas as pd
import pytest

import argora

POINTS = ["Buses are unreliable", "Rents are too high"]


@pytest.fixture
def project(server, survey_file):
    return server.begin(survey_file.read_bytes(), POINTS, groups=["age"])


def test_renaming_changes_no_figure_and_every_export_follows(project):
    before = project.points()
    project.edit("rename", key_point="k1", label="Public transport")
    assert project.points() == before | {"k1": before["k1"] | {"label": "Public transport"}}
    rows = list(csv.DictReader(project.export("coded.csv").decode("utf-8-sig").splitlines()))
    assert sum(row["Public transport"] == "1" for row in rows) == before["k1"]["people"]
    for name in ("report.html", "key-points.csv", "codebook.qdc", "shares.svg", "code-frame.json"):
        assert b"Public transport" in project.export(name)
    assert "already" in project.edit("rename", 400, key_point="k2", label="public transport")["error"]


def test_rules_and_examples_change_what_a_point_counts(project):
    project.edit("describe", key_point="k1", description="Late or cancelled.", never_contain=["late, wait*"])
    texts = [card["text"][card["start"] : card["end"]] for card in project.get("/matches", key_point="k1")["cards"]]
    assert texts and not any("late " in text or "wait" in text for text in texts)
    stray = project.get("/unmatched", search="pothole")["cards"][0]
    project.edit("describe", key_point="k2", examples=[stray["text"]])
    assert stray["answer"] in {card["answer"] for card in project.get("/matches", key_point="k2", limit=200)["cards"]}


def test_candidates_change_nothing_until_accepted_and_rejected_ones_stay_away(project):
    before = project.points()
    project.server.finished(project.post("/discovery", offer=True))
    first, second, *_ = project.get("/candidates")
    assert project.points() == before and first["quotes"] and first["people"] >= first["unmatched"] > 1
    for candidate, accept in ((first, True), (second, False)):
        project.edit("choose", candidate=candidate["point"]["id"], accept=accept)
    assert {p["text"] for p in project.points().values()} == {*POINTS, first["point"]["text"]}
    project.server.finished(project.post("/discovery", offer=True))
    assert second["point"]["text"] not in [one["point"]["text"] for one in project.get("/candidates")]


def test_every_list_is_filtered_by_group_and_words(project, survey_rows):
    old = {row["answer"] for row in survey_rows if row["age"] == survey_rows[0]["age"]}
    for path in ("/unmatched", "/doubtful", "/matches"):
        cards = project.get(path, key_point="k1", group=f"age: {survey_rows[0]['age']}", search="THÉ")["cards"]
        assert cards and all(card["text"] in old and "the" in card["text"].lower() for card in cards)


def test_a_later_file_joins_one_of_several_questions_as_a_wave(server):
    content = "id,good,bad,note\n1,Lovely parks,The bus is late,x\n2,Nice parks,My bus is late,y\n"
    project = server.begin(content, ["Buses are late"], texts=["good", "bad"])
    later = server.upload("later.csv", "id,comment\n1,Buses are late again\n2,The bus is late\n")
    job = project.post("/answers", answers={"upload": later, "text": "comment", "topic": "bad", "wave_name": "2025"})
    assert server.finished(job)["state"] == "done"
    assert {p["topic"]: (p["people"], p["base"]) for p in project.points().values()} == {"bad": (4, 4), "good": (0, 2)}
    assert b"Earlier" in project.export("waves.svg")


def test_masks_of_names_are_seen_and_corrected(server):
    project = server.begin(
        "answer\nDr Okafor says the bus is late\nThe Lark bus is late, my friend Priya says\n", ["Buses are late"]
    )
    project.edit("configure", redacted=True)
    assert server.finished(project.post("/names"))["state"] == "done"
    assert "Okafor" in server.http.get(f"/projects/{project.name}/names").text
    project.edit("mask", name="okafor", is_name=False)
    project.edit("mask", name="Lark", is_name=True)
    content = project.export("coded.csv")
    assert [name in content for name in (b"Okafor", b"Priya", b"Lark")] == [True, False, False]


def test_a_new_point_goes_to_the_question_of_its_card_or_to_each(server):
    content = "id,good,bad\n1,The allotments,The bus is late\n2,Nice parks,The allotments\n3,Parks,The allotments\n"
    project = server.begin(content, ["Buses are late"], texts=["good", "bad"])
    cards = project.get("/unmatched", search="allotments")["cards"]
    assert [(card["topic"], card["copies"]) for card in cards] == [("bad", 2), ("good", 1)]
    project.edit("add", text="More allotments are needed", answer=cards[0]["answer"], topic=cards[0]["topic"])
    project.edit("add", text="Parks")
    found = {(p["text"], p["topic"]): p["people"] for p in project.points().values() if "Buses" not in p["text"]}
    assert found == {("More allotments are needed", "bad"): 2, ("Parks", "good"): 2, ("Parks", "bad"): 0}


def test_a_shared_point_takes_no_id_that_another_has():
    frame = {"good": ["Nice parks", "Parks"], "bad": ["The bus is late", "My bus is late"]}
    points = [{"id": "k1", "text": "Parks"}, {"id": "k1.1", "text": "Buses are late", "topic": "bad"}]
    summary = argora.summarize(pd.DataFrame(frame), text=["good", "bad"], key_points=points)
    assert sorted((p.text, p.topic, p.people) for p in summary.key_points) == [
        ("Buses are late", "bad", 2),
        ("Parks", "bad", 0),
        ("Parks", "good", 2),
    ]


def test_merging_and_splitting_lose_no_rule_and_no_people(project):
    project.edit("add", text="Transport")
    assert "into the theme" in project.edit("merge", 400, key_point="k3", into="k1")["error"]
    project.edit("describe", key_point="k1", must_contain=["bus*"])
    project.edit("split", key_point="k1", texts=["Buses are late", "Buses are cancelled"])
    assert [p["must_contain"] for p in project.points().values() if "Buses" in p["text"]] == [["bus*"]] * 2


def test_a_theme_has_one_audited_share_after_a_point_is_moved_under_it(project):
    project.edit("add", text="Transport")
    project.edit("configure", audit_size=30)
    while (turn := project.get("/audit"))["person"]:
        project.edit("audit", person=turn["person"], key_points=["k1"] * (turn["number"] <= 10))
    project.edit("nest", key_point="k1", parent="k3")
    theme = project.points()["k3"]
    assert theme["audit"] == theme["subtree_audit"] and theme["audit"]["people"] == 10


def test_a_deleted_projects_address_is_not_used_again(server, project, survey_file):
    server.call("DELETE", project.path)
    assert server.begin(survey_file.read_bytes(), POINTS).name != project.name
