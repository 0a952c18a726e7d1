"""A project keeps its counts under another model, until it is scored again."""

import io
import json
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

import argora


@pytest.fixture
def other_model(root):
    return root / "tests/fixtures/matcher-format-1"


@pytest.fixture
def stored(root, tmp_path):
    return Path(shutil.copy(root / "tests/fixtures/project-format-2.argora", tmp_path / "stored.argora"))


def people(project):
    return {id_: point["people"] for id_, point in project.points().items()}


def tables(path):
    with closing(sqlite3.connect(path)) as db:
        return [set(db.execute(f"SELECT * FROM {table}")) for table in ("facts", "history")]


def test_counts_and_exports_stay_under_another_model(
    server, projects_folder, start, survey_file, other_model, tmp_path
):
    first = server.begin(survey_file.read_bytes(), groups=["age"])
    card = first.get("/matches", key_point="k1")["cards"][0]
    first.edit("decide", answer=card["answer"], key_point="k1", label=False)
    later = start(first.name, shutil.copy(projects_folder / f"{first.name}.argora", tmp_path), "--model", other_model)
    assert later.get()["can_rescore"] and later.points() == first.points()
    zipfile.ZipFile(io.BytesIO(later.export("run.zip"))).extractall(tmp_path / "run")
    run = argora.Summary.load(tmp_path / "run")
    assert ({p.id: p.people for p in run.key_points}, run.model_digest) == (people(first), first.get()["model_digest"])
    for project in (first, later):
        project.edit("configure", strictness=0.7)
    assert people(later) == people(first)
    assert "Score the project again" in json.dumps(later.edit("add", status=400, text="The library should open later"))


def test_two_servers_with_different_models_agree_through_edits_and_their_undoing(
    server, projects_folder, start, survey_file, other_model
):
    own = server.begin(b"".join(survey_file.read_bytes().splitlines(keepends=True)[:91]))
    other, states = start(own.name, projects_folder / f"{own.name}.argora", "--model", other_model), [people(own)]

    def reject(project):
        project.edit("decide", answer=project.get("/doubtful")["cards"][0]["answer"], key_point="k1", label=False)

    for project, edit in [
        (own, reject),
        (own, reject),
        (other, lambda p: p.edit("delete", key_point="k8")),
        (other, reject),
    ]:
        edit(project)
        states.append(people(project))
        assert people(own) == people(other)
    assert own.get()["can_rescore"]
    for state in reversed(states[:-1]):
        other.post("/history/undo")
        assert people(own) == people(other) == state
    assert not own.get()["can_rescore"]


def test_format_2_opens_and_scoring_again_is_shown_first_and_undone(stored, start, other_model):
    project = start("stored", stored, "--model", other_model)
    before, digest, changes = people(project), project.get()["model_digest"], project.get("/rescoring")
    assert before == {"k1": 6, "k2": 6, "k3": 5} and project.get("/audit")["done"] == 1
    assert {change["id"]: change["before"] for change in changes} == before == people(project)
    project.edit("rescore")
    assert people(project) == {change["id"]: change["after"] for change in changes} != before
    assert digest in project.get("/history")[-1]["description"] and not project.get()["can_rescore"]
    project.post("/history/undo")
    assert (people(project), project.get()["model_digest"]) == (before, digest)


def test_it_is_scored_again_in_the_browser(stored, start, other_model, browser):
    project = start("stored", stored, "--model", other_model)
    page = browser.new_page()
    page.goto(f"{project.server.address}/projects/stored?token={project.server.token}")
    page.get_by_role("link", name="again").click()
    expect(page.get_by_role("columnheader", name="After")).to_be_visible()
    page.get_by_role("button", name="Score again").click()
    expect(page.get_by_text("The project is scored with")).to_be_visible()
    assert not project.get()["can_rescore"]


def test_format_1_is_migrated_whole_and_its_original_kept(root, start, tmp_path):
    fixture = root / "tests/fixtures/project-format-1.argora"
    file = Path(shutil.copy(fixture, tmp_path / "old.argora"))
    project, original = start("old", file), tmp_path / "old.argora.format-1"
    assert tables(original) == tables(fixture) and stat.S_IMODE(original.stat().st_mode) == 0o600
    assert all(old < new for old, new in zip(tables(fixture), tables(file), strict=True))
    assert project.get()["model_digest"] in project.get("/history")[-1]["description"]


def test_a_theme_follows_its_points_with_the_model_and_without(
    server, projects_folder, start, survey_file, other_model
):
    own = server.begin(b"".join(survey_file.read_bytes().splitlines(keepends=True)[:81]))
    point = next(id_ for id_, point in own.points().items() if "buses" in point["text"] and point["kind"] == "point")
    own.edit("add", text="Section 4")
    theme = next(id_ for id_, point in own.points().items() if point["text"] == "Section 4")
    own.edit("reword", key_point=theme, text="Section 4 is here", counts="theme")
    alone = people(own)[theme]
    own.edit("nest", key_point=point, parent=theme)
    nested = people(own)
    assert own.points()[theme]["kind"] == "theme" and nested[theme] == alone + nested[point]
    other = start(own.name, projects_folder / f"{own.name}.argora", "--model", other_model)
    other.edit(
        "decide", answer=other.get("/matches", key_point=point)["cards"][0]["answer"], key_point=point, label=False
    )
    assert people(other)[theme] == alone + people(other)[point] < nested[theme]
    other.edit("nest", key_point=point)
    assert people(other)[theme] == alone
