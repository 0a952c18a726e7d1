import csv
import json
from dataclasses import replace

import openpyxl
import pytest

import argora
from argora import ArgoraError
from argora._api.auditing import sample_sheet


def filled(summary, path, n_rows=60, change=lambda sheet: None):
    """Whoever mentions a bus makes the first point."""
    path.write_bytes(sample_sheet(summary, 60)[0])
    book = openpyxl.load_workbook(path)
    for row in book["Audit"].iter_rows(min_row=2, max_row=n_rows + 1):
        row[3 if "bus" in row[1].value.lower() else 2].value = "X "
    change(book["Audit"])
    book.save(path)
    return path


def test_a_sheet_goes_out_and_comes_back_as_audited_shares(survey, command, tmp_path):
    survey.save(tmp_path)
    assert "have not been audited" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "People to label: 60." in command("audit", tmp_path, "--size", 60).stdout
    assert "may hold your labels" in command("audit", tmp_path, status=2).stderr
    assert "0 filled rows" in command("audit", tmp_path, "--filled", tmp_path / "audit.xlsx", status=2).stderr
    sheet = filled(survey, tmp_path / "audit.xlsx", 45)
    assert "by cross-validation" in command("audit", tmp_path, "--filled", sheet, "--out", tmp_path / "taught").stdout
    assert "from 45 labels" in command("audit", tmp_path, "--filled", sheet, "--no-teach").stdout
    summary = argora.Summary.load(tmp_path)
    assert [(p.people, p.audit.base) for p in summary.key_points] == [(p.people, 45) for p in survey.key_points]
    answers = [r.text for r in survey.responses if r.answered]
    low, high = summary.key_points[0].audit.interval
    assert low < sum("bus" in text.lower() for text in answers) / len(answers) < high
    assert {p.id: p.audit for p in summary.recount(0.8).key_points} == {p.id: p.audit for p in summary.key_points}
    assert "audited_share" in next(openpyxl.load_workbook(tmp_path / "results.xlsx").active.values)


def test_a_stored_audit_sheet_key_points_and_decisions_still_apply(root, command, tmp_path):
    folder = root / "tests/fixtures/reviewed-run-format-1"
    summary = argora.Summary.load(folder)
    assert [(p.audit.people, p.audit.base) for p in argora.audit(summary, folder / "audit.xlsx").key_points] == [
        (9, 35),
        (1, 35),
    ]
    review = "--key-points", folder / "key-points.csv", "--decisions", folder / "decisions.csv"
    command("summarize", "-", *review, "--out", tmp_path, stdin="better busses\nThe rent is far too high\n")
    rejected, other = argora.Summary.load(tmp_path).responses
    assert rejected.decisions == {"k1": False} and other.matches[0].key_point == "k2"


def test_a_sheet_may_be_sorted_and_saved_as_csv(survey, tmp_path):
    header, *rows = openpyxl.load_workbook(filled(survey, tmp_path / "a.xlsx")).active.values
    with (tmp_path / "a.csv").open("w", encoding="cp1252", errors="replace", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *reversed(rows)])
    assert argora.audit(survey, tmp_path / "a.csv") == argora.audit(survey, tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sheet: sheet.delete_rows(5), "skips the answer"),
        (lambda sheet: [sheet.cell(5, column, "x") for column in (3, 4)], "marked both"),
        (lambda sheet: sheet.cell(5, 6, "maybe"), "not a mark"),
        (lambda sheet: sheet.cell(5, 2, "Something else"), "not an answer of this run"),
        (lambda sheet: sheet.cell(1, 4, "Another point [k1]"), "no key point of this run"),
    ],
)
def test_a_sheet_that_would_mislead_is_refused(survey, tmp_path, change, cause):
    with pytest.raises(ArgoraError, match=cause):
        argora.audit(survey, filled(survey, tmp_path / "a.xlsx", change=change))


def test_weights_masking_and_small_groups_from_the_command_line(command, tmp_path):
    rows = [(f"kim{n // 2}@example.org", "Buses are late. Ring 0161 496 0000.", "3", "North") for n in range(8)]
    rows += [
        (f"u{n}", "Rent is too high.", "0,5", area) for n, area in enumerate(["South"] * 5 + ["East"] * 6 + ["Islet"])
    ]
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("who", "answer", "w", "area"), *rows])
    options = "--author", "who", "--weight", "w", "--group", "area", "--redact", "--min-group", 4
    done = command("summarize", tmp_path / "in.csv", *options, "--out", tmp_path / "out", "--json")
    buses = next(point for point in json.loads(done.stdout)["key_points"] if "Buses" in point["text"])
    assert (buses["people"], buses["base"], buses["share"]) == (4, 16, pytest.approx(12 / 18))
    assert list(buses["groups"]["area"]) == ["East", "South"] and "names are missed" in done.stderr
    written = "".join(
        (tmp_path / "out" / name).read_text("utf-8") for name in ("report.html", "summary.json", "responses.jsonl")
    )
    written += str([list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "out/results.xlsx")])
    assert not any(secret in written for secret in ("kim", "496 0000", "Islet", "North"))
    assert "cannot be got back" in command("recount", tmp_path / "out", "--redact", status=2).stderr


@pytest.mark.parametrize("weight", ["", "-1", "heavy", "inf", "1e999"])
def test_a_bad_weight_names_its_row(weight):
    with pytest.raises(ArgoraError, match="row 2: the weight is"):
        argora.summarize(["Buses are late.", "Rent is high."], weights=[1, weight])


def test_a_point_without_labels_is_not_taken_for_one_that_no_one_makes(survey, tmp_path):
    first, new = argora.audit(survey, filled(survey, tmp_path / "a.xlsx"), teach=False), survey.key_points[1].id
    responses = tuple(replace(r, audit={k: v for k, v in r.audit.items() if k != new}) for r in first.responses)
    (tmp_path / "b.xlsx").write_bytes(sample_sheet(replace(first, responses=responses), 60)[0])
    audits = {point.id: point.audit for point in argora.audit(first, tmp_path / "b.xlsx", teach=False).key_points}
    assert audits == {point.id: None if point.id == new else point.audit for point in first.key_points}


def test_a_point_that_meets_both_sides_has_one_sample(survey_rows, tmp_path):
    texts = [row["answer"] for row in survey_rows]
    stances = [1 if n % 4 else -1 for n in range(len(texts))]
    summary = argora.summarize(texts, stances=stances, key_points=["Buses are unreliable"])
    assert argora.audit(summary, filled(summary, tmp_path / "a.xlsx")).key_points[0].audit.base == 60


def test_an_ambiguous_comma_in_a_weight_is_refused():
    with pytest.raises(ArgoraError, match="thousands or decimals"):
        argora.summarize(["Buses are late.", "Rent is high."], weights=["950", "1,200"])


def test_the_report_keeps_people_private_unless_it_is_asked_not_to(summarized, tmp_path):
    rows = "".join(
        f"Kim Lee{x},A{n},Islet,The bus is late{'!' * (n + 1)} Ring 0161 496 000{n}.\n" for n, x in enumerate("abc")
    )
    (tmp_path / "in.csv").write_text("name,id,ward,answer\n" + rows)
    secrets = "496 0001", "Answer A1", "Kim Leeb", "ward: Islet"
    for flags, shown in (((), ()), (("--show-contacts",), secrets[:1]), (("--show-ids",), secrets[1:])):
        summary = summarized(tmp_path / "in.csv", "--author", "name", "--group", "ward", *flags)
        report = (tmp_path / "out/report.html").read_text("utf-8")
        assert tuple(secret for secret in secrets if secret in report) == shown
        assert "answers from “answer”; ids from “id”; authors from “name”; groups from “ward”" in report
        assert "496 0001" in summary.responses[1].text


def test_a_documents_name_and_its_writers_are_not_published(summarized, tmp_path):
    (folder := tmp_path / "letters").mkdir()
    for name in ("Kim Lee", "Sam Roe"):
        (folder / f"{name}.txt").write_text(f"Fares should be cut, because wages fell.\n\nYours faithfully,\n{name}\n")
    (folder / "Jo Poe.pdf").write_text("Broken")
    summary = summarized(folder, "--units", "claims")
    assert "Jo Poe.pdf" in summary.warnings[0] and summary.key_points
    assert not any(name in summary.to_html() for name in ("Kim", "Roe", "Poe"))
    summary.for_publishing(redact=True).save(tmp_path / "public")
    assert not any(
        name in path.read_bytes() for path in (tmp_path / "public").iterdir() for name in (b"Kim L", b"Poe.")
    )


def test_an_authors_name_is_masked_in_the_texts():
    texts = ["Kim here: buses are late.", "I agree with kim lee about buses.", "The lee side has no buses."]
    summary = argora.summarize(texts, authors=["Kim Lee", "Sam Roe", "Jo Poe"]).for_publishing(redact=True)
    assert [r.text for r in summary.responses] == [
        "███ here: buses are late.",
        "I agree with ███████ about buses.",
        texts[2],
    ]


def test_a_hidden_ward_cannot_be_had_by_taking_the_others_from_its_region():
    sizes = {("North", "A"): 20, ("North", "B"): 6, ("South", "C"): 20, ("South", "D"): 6}
    regions, wards = zip(*(pair for pair, size in sizes.items() for _ in range(size)), strict=True)
    summary = argora.summarize(["Buses are late."] * 52, groups={"region": regions, "ward": wards})
    groups = summary.for_publishing(min_group=10).key_points[0].groups
    assert (list(groups["region"]), list(groups["ward"])) == (["North", "South"], [])


def test_only_an_audited_share_is_drawn_with_an_interval(survey, tmp_path):
    assert 'class="range"' not in survey.to_html() and "95% interval" not in survey.to_html()
    assert 'class="range"' in argora.audit(survey, filled(survey, tmp_path / "a.xlsx")).to_html()
