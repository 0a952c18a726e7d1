"""Later exports, masked runs, and counting again from the exported files."""

import csv
import io
import re
import shlex
from html import unescape

import pytest

POINTS = ["Buses are unreliable", "Rents are too high"]
QUESTION = "What should the council improve?"


def people(project):
    return int(re.search(r"(\d+) people answered", project.server.http.get(f"/projects/{project.name}").text)[1])


def begun(server, path, **columns):
    body = {"upload": server.upload(path.name, path.read_bytes()), "key_points": server.upload("p.txt", POINTS[0])}
    return server.project(server.finished(server.call("POST", "/api/projects", json=body | columns))["project"])


def plan(project, name, content, **columns):
    answers = {"upload": project.server.upload(name, content), **columns}
    found = project.post("/answers/plan", answers=answers)
    return answers, found, (found["added"], found["changed"], found["left_out"])


def add(project, answers, **choice):
    return project.server.finished(project.post("/answers", answers=answers, **choice))


@pytest.mark.parametrize("name", ["form-newest-first.csv", "form-one-removed.csv"])
@pytest.mark.parametrize("resaved", [False, True])
def test_a_later_export_in_any_order_adds_only_its_new_rows(server, cases, name, resaved):
    project, content = begun(server, cases / "workbench/form.csv"), (cases / "workbench" / name).read_text("utf-8")
    old, new = (
        {row[0] for row in csv.reader(io.StringIO(text))}
        for text in ((cases / "workbench/form.csv").read_text("utf-8"), content)
    )
    content = re.sub(r"2026-03-(\d\d)", r"\1/03/2026", content) if resaved else content
    answers, _, counts = plan(project, name, content)
    assert counts == (len(new - old), 0, len(new & old) - 1)
    assert add(project, answers)["state"] == "done" and 230 < people(project) < 265


def test_changed_rows_are_shown_for_a_choice_and_groups_are_kept(server, cases):
    folder = cases / "workbench"
    project = begun(server, folder / "residents.xlsx", text=QUESTION, id="Respondent no.", groups=["Area"])
    before = people(project)
    answers, found, counts = plan(project, "corrected.xlsx", (folder / "corrected.xlsx").read_bytes())
    assert counts == (5, 2, 238) and "better buses" in found["changed_rows"][1]["after"]
    for choice, is_replaced in (({}, False), ({"changed": "replace"}, True)):
        add(project, answers, **choice)
        assert people(project) == before + 5
        cards = project.get("/matches", key_point="k1", making=False, search="wasting money on cycle paths")["cards"]
        assert any(card["text"].endswith("paths.") for card in cards) == is_replaced
    add(project, plan(project, "six.csv", (folder / "six.csv").read_bytes())[0])
    assert people(project) == before + 10 and b"(not given)" not in project.export("report.html")


def test_a_run_of_several_questions_takes_a_later_export(summarized, start, cases, tmp_path):
    summarized(cases / "workbench/qualtrics.csv", "--group", "Area")
    project = start("out", tmp_path / "out", "--projects", tmp_path / "projects")
    before = people(project)
    answers, _, (n_added, _, n_left_out) = plan(
        project, "b.csv", (cases / "workbench/qualtrics-later.csv").read_bytes()
    )
    assert add(project, answers)["state"] == "done" and (people(project), n_left_out) == (before + n_added, 0)
    assert plan(project, "a.csv", (cases / "workbench/qualtrics.csv").read_bytes())[2][:2] == (0, 0)


def test_a_text_file_is_one_document_where_claims_are_counted(claim_summary, start, tmp_path):
    claim_summary.save(tmp_path / "run")
    project = start("run", tmp_path / "run", "--projects", tmp_path / "projects")
    answers, _, counts = plan(project, "gym.txt", "Dear councillors,\n\nFees should not rise.\n\nWe need buses.\n")
    assert counts == (1, 0, 0) and add(project, answers)["state"] == "done"
    assert people(project) == claim_summary.totals["people"] + 1


def test_a_masked_run_opens_with_its_counts_and_knows_its_rows(summarized, start, cases, tmp_path):
    summary = summarized(cases / "workbench/pii.csv", "--redact")
    project = start("out", tmp_path / "out", "--projects", tmp_path / "projects")
    assert {id_: p["people"] for id_, p in project.points().items()} == {p.id: p.people for p in summary.key_points}
    project.edit("rescore")
    assert plan(project, "pii.csv", (cases / "workbench/pii.csv").read_bytes())[2][:2] == (0, 0)


def test_a_second_wave_is_not_taken_for_the_first(server):
    def wave(word, header):
        texts = ["Parking", *(f"The {word} on street {n} is bad" for n in range(4))]
        return "\n".join([header, *(f"{n},{text}" if "," in header else text for n, text in enumerate(texts, 1))])

    assert plan(server.begin(wave("bus", "answer"), POINTS), "b.csv", wave("rent", "answer"))[2] == (5, 0, 0)
    project = server.begin(wave("bus", "id,answer"), POINTS)
    answers, found, _ = plan(project, "b.csv", wave("rent", "id,answer"))
    assert found["may_be_others"] and "`changed`" in add(project, answers)["error"]
    add(project, answers, changed="add")
    assert people(project) == 10


@pytest.mark.parametrize("redacted", [False, True])
def test_the_exported_files_give_the_same_counts_again(
    server, summarized, survey_file, tmp_path, monkeypatch, redacted
):
    twins = [f"Something must be done. Ring 0161 496 000{n}" for n in range(2)]
    header, _, _ = (content := survey_file.read_text("utf-8")).partition("\n")
    content += "".join(",".join({"answer": text}.get(name, "") for name in header.split(",")) + "\n" for text in twins)
    project = server.begin(content, POINTS, topic="What one thing would make the town better?")
    project.edit("configure", strictness=0.7, redacted=redacted)
    for card in project.get("/unmatched", search="0161")["cards"]:
        project.edit("decide", answer=card["answer"], key_point="k1", label=card["text"] == twins[0])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "answers.csv").write_text(content, "utf-8")
    for name in ("key-points.csv", "decisions.csv"):
        (tmp_path / name).write_bytes(project.export(name))
    page = server.http.get(f"/projects/{project.name}/export").text
    again = summarized(*shlex.split(unescape(re.search(r'id="command">(.*?)<', page)[1]))[2:-2])
    assert {p.id: p.people for p in again.key_points} == {id_: p["people"] for id_, p in project.points().items()}
    assert [r.decisions for r in again.responses[-2:]] == [{"k1": True}, {"k1": False}]
    assert (again.strictness, again.title) == (0.7, "What one thing would make the town better?")


def test_edited_cells_add_no_one_and_short_answers_at_new_times_are_new(server):
    def export(numbers, texts, n_reviewed=0):
        rows = (f"2026-03-01 10:{n:02},{texts[n % len(texts)]},{'yes' * (n < n_reviewed)}" for n in numbers)
        return "\n".join(["Time,answer,Reviewed", *rows])

    long = [f"The number {n} bus is late" for n in range(12)]
    assert plan(server.begin(export(range(8), long), POINTS), "b.csv", export(range(12), long, 5))[2] == (4, 0, 8)
    short = ["Parking", "Buses", "Rent", "Litter", "Noise"]
    assert plan(server.begin(export(range(12), short), POINTS), "b.csv", export(range(20, 24), short))[2] == (4, 0, 0)
