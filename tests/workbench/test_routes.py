import io
import shutil
import socket
import sqlite3
import threading
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest

import argora
from argora._inputs.corpora.labelled import read_labelled

POINTS = ["Buses are unreliable", "Rents are too high", "There are too many potholes", "We need more doctors"]


@pytest.fixture
def project(server, survey_file):
    return server.begin(survey_file.read_bytes(), POINTS, groups=["age"])


def makers(project, point):
    return {card["answer"] for card in project.get("/matches", key_point=point, limit=200)["cards"]}


def exported(project, folder):
    zipfile.ZipFile(io.BytesIO(project.export("run.zip"))).extractall(folder)
    return argora.Summary.load(folder)


def label(project, n_people, says=lambda text: ["k1"] * ("bus" in text.lower())):
    for _ in range(n_people):
        turn = project.get("/audit")
        project.edit("audit", person=turn["person"], key_points=says(turn["texts"][0]))


def test_it_counts_as_summarize_does(project, survey_rows):
    summary = argora.summarize([row["answer"] for row in survey_rows], key_points=POINTS)
    assert {p["text"]: p["people"] for p in project.points().values()} == {p.text: p.people for p in summary.key_points}


def test_a_merge_counts_the_people_of_both_and_a_split_offers_them_back(project):
    both = makers(project, "k1") | makers(project, "k3")
    project.edit("merge", key_point="k3", into="k1")
    assert len(both - makers(project, "k1")) <= 0.03 * len(both) and len(makers(project, "k1")) < 1.2 * len(both)
    assert "k3" not in project.points()
    assert project.get("/split", key_point="k1") == [POINTS[0], POINTS[2]]
    halves = project.get("/split", key_point="k2")
    project.edit("split", key_point="k2", texts=halves)
    assert {p["text"] for p in project.points().values()} == {POINTS[0], POINTS[3], *halves}


def test_every_edit_can_be_undone_and_redone(project):
    card, states = project.get("/doubtful")["cards"][0], [project.get()]
    stray = project.get("/unmatched")["cards"][0]["answer"]
    for kind, fields in [
        ("decide", {"answer": card["answer"], "key_point": card["key_point"], "label": card["score"] < 0.4}),
        ("reword", {"key_point": "k2", "text": "Housing is unaffordable"}),
        ("add", {"text": "Parks need more care", "answer": stray}),
        ("nest", {"key_point": "k3", "parent": "k1"}),
        ("merge", {"key_point": "k1", "into": "k3"}),
        ("delete", {"key_point": "k4"}),
        ("configure", {"strictness": 0.7}),
    ]:
        project.edit(kind, **fields)
        states.append(project.get())
        assert states[-1]["key_points"] != states[-2]["key_points"]
    assert stray in makers(project, "k5")
    for step, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            project.post(f"/history/{step}")
            assert project.get() | {"revision": 0} == state | {"revision": 0}
        assert "nothing to" in project.post(f"/history/{step}", 400)["error"]


def test_a_decision_overrides_the_model_through_rewording_new_answers_and_a_rerun(
    project, command, survey_file, tmp_path
):
    surest, stray = project.get("/matches", key_point="k1")["cards"][0], project.get("/unmatched")["cards"][0]
    project.edit("decide", answer=surest["answer"], key_point="k1", label=False)
    project.edit("decide", answer=stray["answer"], key_point="k1", label=True)
    project.edit("reword", key_point="k1", text="The buses are always late")
    more = project.server.upload("more.csv", f'id,answer\nn1,"{surest["text"]}"\nn2,My bus never comes on time.\n')
    assert project.server.finished(project.post("/answers", answers={"upload": more}))["state"] == "done"
    project.server.finished(project.post("/discovery"))
    assert len(project.points()) > len(POINTS)
    assert "already" in project.server.finished(project.post("/answers", answers={"upload": more}))["error"]

    for name in ("key-points.csv", "decisions.csv"):
        (tmp_path / name).write_bytes(project.export(name))
    given = "--key-points", tmp_path / "key-points.csv", "--decisions", tmp_path / "decisions.csv"
    command("summarize", survey_file, *given, "--out", tmp_path / "rerun")
    for summary in (exported(project, tmp_path / "run"), argora.Summary.load(tmp_path / "rerun").recount(0.9)):
        making = {r.text for r in summary.responses if any(m.key_point == "k1" for m in r.matches)}
        assert stray["text"] in making and surest["text"] not in making
    (topic,) = read_labelled([tmp_path / "decisions.csv"], split="train")
    assert {a.text: list(a.labels.values()) for a in topic.answers} == {surest["text"]: [False], stray["text"]: [True]}


def test_decisions_move_the_scores_of_similar_answers(project):
    def scores():
        return {card["answer"]: card["score"] for card in project.get("/matches", key_point="k1", limit=200)["cards"]}

    before = scores()
    for answer in list(before)[:3]:
        project.edit("decide", answer=answer, key_point="k1", label=False)
    assert all(scores().get(answer, 0) < before[answer] for answer in list(before)[3:6])


def test_the_export_has_the_figures_of_the_page_and_opens_again_whole(project, start, tmp_path):
    for card in project.get("/doubtful", limit=5)["cards"]:
        project.edit("decide", answer=card["answer"], key_point=card["key_point"], label=True)
    project.edit("merge", key_point="k4", into="k2")
    project.edit("nest", key_point="k3", parent="k1")
    label(project, 30)
    fields = ("people", "share", "interval", "audit", "subtree", "subtree_audit", "also", "parent")
    shown = {id_: [point[name] for name in fields] for id_, point in project.points().items()}
    saved = exported(project, tmp_path / "run").to_dict()["key_points"]
    assert {point["id"]: [point[name] for name in fields] for point in saved} == shown
    assert project.points()["k1"]["subtree_audit"]["base"] == 30
    assert start("run", tmp_path / "run", "--projects", tmp_path).points() == project.points()


def test_the_audit_stays_a_fair_sample(project):
    people = [point["people"] for point in project.points().values()]
    label(project, 29)
    assert [point["people"] for point in project.points().values()] == people
    label(project, 1)
    assert [point["people"] for point in project.points().values()] != people
    assert b"bus" not in project.export("decisions.csv").lower()
    project.edit("merge", key_point="k2", into="k1")
    project.edit("add", text="Parks need more care")
    audits = {point["text"]: point["audit"] for point in project.points().values()}
    assert audits[POINTS[0]]["base"] == 30 and audits["Parks need more care"] is None
    assert project.get("/audit")["done"] == 0
    more = project.server.upload("more.txt", "\n".join(f"Bus {n} is late." for n in range(200)))
    project.server.finished(project.post("/answers", answers={"upload": more}))
    assert not any(point["audit"] for point in project.points().values())
    project.edit("audit", 400, person="p000000000000-1", key_points=[])


def test_a_split_needs_a_new_audit_and_a_merge_keeps_a_rejection(project):
    label(project, 30, says=lambda text: ["k2"] * ("rent" in text.lower()))
    project.edit("split", key_point="k3", texts=["Roads need repair", "Pavements need repair"])
    assert [p["text"] for p in project.points().values() if not p["audit"]] == [
        p["text"] for p in project.points().values() if "repair" in p["text"]
    ]
    rejected = project.get("/matches", key_point="k2")["cards"][0]["answer"]
    project.edit("decide", answer=rejected, key_point="k2", label=False)
    project.edit("merge", key_point="k4", into="k2")
    assert rejected not in makers(project, "k2")
    project.server.call("GET", f"{project.path}/exports/report.html?revision=1", 409)


def test_a_file_without_ids_is_not_added_twice_and_a_deleted_project_is_forgotten(server, projects_folder):
    lines = ["answer", *(f"Bus {n} is late." for n in range(8))]
    project = server.begin("\n".join(lines[:7]), POINTS)
    server.finished(project.post("/answers", answers={"upload": server.upload("all.csv", "\n".join(lines))}))
    assert project.points()["k1"]["base"] == 8
    (projects_folder / f"{project.name}.argora").unlink()
    again = server.begin("\n".join(lines[:3]), POINTS)
    assert (again.name, again.points()["k1"]["base"]) == (project.name, 2)


def test_masking_holds_for_every_export_and_text_stays_text(server):
    content = "answer\n=1+1 Buses are late. Write to kim@example.org\nThe bus is late; ring 0161 496 0000\n"
    project = server.begin(content, ["Buses are late, says kim@example.org"])
    for card in project.get("/matches", key_point="k1")["cards"] + project.get("/unmatched")["cards"]:
        project.edit("decide", answer=card["answer"], key_point="k1", label=True)
    project.edit("configure", redacted=True)
    files = [project.export(name) for name in ("report.html", "key-points.csv", "decisions.csv")]
    for name in ("results.xlsx", "run.zip"):
        archive = zipfile.ZipFile(io.BytesIO(project.export(name)))
        files += [archive.read(member) for member in archive.namelist() if not member.endswith(".xlsx")]
    assert not any(secret in file for file in files for secret in (b"kim", b"example.org", b"496 0000"))
    assert b"\n'=1+1 Buses" in files[2]


def test_an_edit_from_an_old_view_is_refused_even_by_another_server(project, projects_folder, start):
    other = start(project.name, "--projects", projects_folder)
    revision = other.get()["revision"]
    project.edit("delete", key_point="k1")
    stale = {"revision": revision, "edit": {"kind": "reword", "key_point": "k2", "text": "Lost"}}
    for one in (project, other):
        assert "another tab" in one.server.call("POST", f"{one.path}/edits", 409, json=stale)["error"]
    assert other.points() == project.points()


def test_killing_the_server_loses_no_confirmed_edit(project, projects_folder, start, tmp_path):
    file = shutil.copy(projects_folder / f"{project.name}.argora", tmp_path)
    doomed, confirmed = start(project.name, file), []
    with suppress(httpx.TransportError):
        for number in range(100_000):
            confirmed.append(doomed.edit("configure", title=f"Title {number}")["description"])
            if number == 3:
                threading.Timer(0.2, doomed.server.process.kill).start()
    again = start(project.name, file)
    assert [entry["description"] for entry in again.get("/history")][1 : len(confirmed) + 1] == confirmed
    assert again.post("/history/undo")["description"].startswith("Undid: Set the title")


def test_a_job_can_be_cancelled(server):
    before = server.call("GET", "/api/projects")
    upload = server.upload("many.txt", "\n".join(f"Bus number {n} is late on most days." for n in range(20_000)))
    job = server.call("POST", "/api/projects", json={"upload": upload})
    assert server.finished(server.call("DELETE", f"/api/jobs/{job['id']}"))["state"] == "cancelled"
    assert server.call("GET", "/api/projects") == before


def test_mistakes_are_refused_with_their_cause(project):
    project.edit("nest", key_point="k2", parent="k1")
    for status, kind, fields, cause in [
        (400, "nest", {"key_point": "k1", "parent": "k2"}, "itself under"),
        (400, "merge", {"key_point": "k1", "into": "k1"}, "different"),
        (400, "add", {"text": POINTS[1].upper()}, "already"),
        (400, "decide", {"answer": "x", "key_point": "k1", "label": True}, "no answer"),
        (400, "configure", {"strictness": 7}, "between"),
        (422, "reword", {"key_point": "k1", "text": " - "}, "one word"),
    ]:
        assert cause in project.edit(kind, status, **fields)["error"]
    upload = project.server.upload("../../broken.xlsx", "not a workbook")
    assert project.server.call("GET", f"/api/uploads/{upload}", 400)["error"].startswith("_.._broken.xlsx is not")


def test_it_answers_only_its_own_page_and_reads_only_its_own_files(server, projects_folder, project):
    port = int(server.address.rpartition(":")[2])
    for headers in (
        {"host": f"other.invalid:{port}"},
        {"origin": "http://other.invalid"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ):
        server.call("GET", project.path, 403, headers=headers)
        server.call("POST", "/api/uploads?name=a.txt", 403, headers=headers, content="a")
    with pytest.raises(OSError):
        socket.create_connection(("127.0.0.2", port), timeout=2)
    server.call("POST", "/api/uploads?name=a.txt", 413, content=iter([b"a" * 1_000_000] * 3))
    server.call("POST", "/api/projects", 413, json={"upload": "a" * 1_100_000})
    shutil.copy(projects_folder / f"{project.name}.argora", projects_folder.parent / "outside.argora")
    assert server.http.get("/api/projects/..%2Foutside").status_code == 404
    server.call("POST", "/api/projects", 404, json={"upload": str(projects_folder.parent / "outside.argora")})
    described = server.call("GET", "/openapi.json")
    assert "/api/projects/{name}/edits" in described["paths"] and "Merge" in described["components"]["schemas"]


def test_a_project_of_format_1_opens_and_a_newer_one_says_so(root, start, command, tmp_path):
    file = shutil.copy(root / "tests/fixtures/project-format-1.argora", tmp_path)
    project = start("project-format-1", file)
    assert project.points()["k1"]["also"] and project.get("/audit")["done"] == 1
    assert any(card["decision"] for card in project.get("/matches", key_point="k1")["cards"])
    project.post("/history/undo")
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "Upgrade argora" in command("serve", file, "--port", 0, status=2).stderr


def test_every_route_needs_the_token_and_projects_are_private(server, project, projects_folder):
    with httpx.Client(base_url=server.address, trust_env=False) as stranger:
        for path in ("/", "/openapi.json", project.path, f"{project.path}/exports/run.zip", "/?token=", "/?token=é"):
            assert stranger.get(path, headers={"authorization": "Bearer wrong"}).status_code == 403
        assert stranger.post("/api/uploads?name=a.txt", content="a").status_code == 403
        assert stranger.get("/", params={"token": server.token}).status_code == 200
        assert stranger.get(project.path).status_code == 200
    assert (projects_folder / f"{project.name}.argora").stat().st_mode & 0o777 == 0o600


def test_the_token_can_be_set_and_older_projects_become_private(root, start, monkeypatch, tmp_path):
    monkeypatch.setenv("ARGORA_TOKEN", "made-up")
    (file := Path(shutil.copy(root / "tests/fixtures/project-format-1.argora", tmp_path))).chmod(0o644)
    project = start("project-format-1", file)
    assert (project.server.token, file.stat().st_mode & 0o777) == ("made-up", 0o600) and project.points()
