"""The inputs of ../shared/cases, each with its right result."""

import csv
import json
import zipfile
from collections import Counter

import pytest

import argora
from argora import ArgoraError
from argora._inputs.corpora.reader import read_corpus
from argora._inputs.paths import read_inputs
from argora._inputs.reading_log import FileOptions, reading_log
from argora._inputs.tables.answers import Columns
from argora._keypoints.languages import matcher_for
from argora._text.masks import MASK, masked

CHANGE = "What should change?"


def read(path, options=None, **columns):
    return read_inputs([path], Columns(**columns), FileOptions(**options or {}), by_line=True)


def everything_in(folder):
    found = ""
    for path in folder.iterdir():
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book:
                found += "".join(book.read(name).decode() for name in book.namelist())
        else:
            found += path.read_bytes().decode(errors="replace")
    return found


@pytest.mark.parametrize("name", ["no-say-dropped", "non-answers", "not-provided"])
def test_real_answers_are_in_the_base_and_fillers_are_not(cases, summarized, name):
    summary = summarized(cases / f"answers/{name}.csv")
    assert {point.base for point in summary.key_points} == {10}
    assert ('id="set-aside"' in summary.to_html()) == (name != "no-say-dropped")


def test_none_answers_a_question_about_problems(cases, summarized):
    options = "--topic", "What problems have you had with the buses?"
    options += "--key-points", cases / "answers/none-is-an-answer.points.txt"
    summary = summarized(cases / "answers/none-is-an-answer.csv", *options)
    assert (summary.key_points[0].people, summary.key_points[0].base) == (4, 20)
    assert "<b>80%</b> (16 people) answered only “none”" in summary.to_html()


def test_a_heading_that_is_a_question_is_the_topic(cases, summarized):
    summary = summarized(cases / "answers/bare-no-dropped.csv")
    assert (summary.title, summary.totals["people"]) == ("Do you support the new bridge?", 14)
    assert summary.to_dict()["topics"][0]["bare"]["no"]["people"] == 10


@pytest.mark.parametrize("name", ["html", "urls", "mojibake", "letters"])
def test_markup_links_and_courtesies_are_not_content(cases, summarized, name):
    summary = summarized(cases / f"answers/{name}.csv")
    passages = [r.text[m.start : m.end] for r in summary.responses for m in r.matches]
    said = " ".join(point.text for point in summary.key_points).casefold()
    assert passages and not summary.warnings
    assert not any(sign in said for sign in ("<", "&", "http", "â€", "thank", "dear", "regards", "iphone"))
    assert all(p.count("&") == p.count(";") and "<" not in p and "http" not in p for p in passages)
    if name == "mojibake":
        assert summary.totals["non_answer"] == 3


def test_other_languages_get_the_multilingual_model(cases, summarized):
    summary = summarized(cases / "answers/turkish.csv")
    assert "multilingual" in summary.model and "multilingual model was used" in summary.warnings[0]
    for texts in json.loads((cases / "answers/languages.json").read_text()).values():
        assert matcher_for(texts, None)[0].base == "multilingual"
    assert matcher_for([row.text for row in read(cases / "answers/short.csv")], None)[0].base == "default"


def test_given_points_are_counted_under_each_question(cases, summarized):
    options = "--text", "like", "--text", "dislike", "--key-points", cases / "tables/two-questions-pooled.points.txt"
    points = summarized(cases / "tables/two-questions-pooled.csv", *options).key_points
    assert {(p.topic, p.share) for p in points if p.text == "The parks"} == {("like", 0.5), ("dislike", 0.5)}


@pytest.mark.parametrize(
    ("name", "columns", "n_answers"),
    [
        ("gforms-address.csv", [CHANGE], 4),
        ("gforms-2q.csv", [CHANGE, "What do you like?"], 8),
        ("qualtrics-contact.csv", ["Q1"], 8),
        ("qualtrics-phone-question.csv", ["Q1", "Q2"], 16),
        ("qualtrics-id-as-question.csv", ["Q1"], 20),
        ("qualtrics-numeric-status.csv", ["Q1"], 10),
        ("qualtrics-legacy.csv", ["Q1"], 10),
        ("qualtrics-single-quotes.csv", ["Q1"], 4),
        ("surveymonkey-no-ids.csv", ["What should we fix?"], 10),
        ("polis-strict.csv", ["comment-body"], 10),
        ("polis-meta-seed.csv", ["comment-body"], 10),
        ("word-comments.csv", [CHANGE], 4),
        ("1col-commas.csv", ["answer"], 3),
        ("title1col.xlsx", ["What should improve?"], 40),
        ("cover.xlsx", ["answer"], 40),
        ("hidden-sheet.xlsx", ["answer"], 1),
        ("error-cell.xlsx", ["answer"], 2),
        ("date-panic.xlsx", ["answer"], 1),
        ("tab-unicode.txt", ["answer"], 4),
        ("array.jsonl", ["answer"], 4),
    ],
)
def test_the_right_columns_and_rows_are_read(cases, name, columns, n_answers):
    with reading_log() as log:
        rows = read(cases / "tables" / name)
    assert list(log.sources[0].columns["answers"]) == columns
    assert sum(bool(row.text and not row.reason) for row in rows) == n_answers


def test_a_title_beside_a_date_is_no_header(cases):
    rows = read(cases / "tables/title2.xlsx")
    assert Counter(row.topic for row in rows) == {"What should improve?": 40, "Biggest worry?": 40}


@pytest.mark.parametrize("name", ["nohead-1col.csv", "nohead-2col.csv", "nohead.xlsx"])
def test_a_first_row_that_may_be_an_answer_is_asked_about(cases, name):
    with pytest.raises(ArgoraError, match="--no-header, or --header-row 1"):
        read(cases / "tables" / name)
    rows = read(cases / "tables" / name, {"header_row": 0})
    assert (len(rows), rows[0].text) == (4, "The buses are always late in the morning")


@pytest.mark.parametrize(("name", "cause"), [("gforms-comments.csv", "--text"), ("quote2.tsv", "line 2.*quote")])
def test_what_is_unclear_is_asked_about(cases, name, cause):
    with pytest.raises(ArgoraError, match=cause):
        read(cases / "tables" / name)


def test_a_spreadsheets_error_is_reported_and_saved_with_the_run(cases, summarized):
    summary = summarized(cases / "tables/error-cell.xlsx")
    assert "data row 1" in summary.warnings[0] and summary.responses[0].status == "excluded"


def test_central_european_text_is_exact(cases):
    for name in ("cs-1250.csv", "hu-1250.csv"):
        lines = (cases / "tables" / name).read_text("cp1250").splitlines()[1:]
        assert [row.text for row in read(cases / "tables" / name)] == [line.partition(";")[2] for line in lines]


def test_with_only_0_and_1_a_stance_of_0_is_against(cases):
    assert [row.stance for row in read(cases / "tables/stance-0-1.csv", stance="stance")][:2] == [-1, 1]


@pytest.mark.parametrize(
    ("name", "column", "bases"),
    [("group-case", "ward", {"North": 8}), ("multi-select-group", "role", {"Carer": 9, "Tenant": 9})],
)
def test_a_group_is_one_however_it_is_typed_or_ticked(cases, summarized, name, column, bases):
    point = summarized(cases / f"tables/{name}.csv", "--group", column).key_points[0]
    assert {value: share.base for value, share in point.groups[column].items()} == bases


def test_brat_offsets_in_utf_16_are_read(cases):
    (document,) = read_corpus([cases / "tables/brat-utf16"]).documents
    assert [document.text[s.start : s.end] for s in document.spans][1:] == ["traders lost income", "The toll must go"]


def test_every_contact_detail_is_masked(cases):
    for line in (cases / "privacy/contact-details.txt").read_text("utf-8").splitlines():
        assert masked(line).endswith(MASK) and not any(sign in masked(line) for sign in "0123456789@/"), line


@pytest.mark.parametrize(
    ("name", "options", "secret"), [("author-name", ["--author", "name"], "Doe"), ("polis-rejected", [], "thief")]
)
def test_redaction_holds_in_every_file(cases, summarized, tmp_path, name, options, secret):
    assert summarized(cases / f"privacy/{name}.csv", "--redact", *options).totals["people"] == 8
    assert secret not in everything_in(tmp_path / "out")


def test_no_row_shows_a_combination_of_groups_that_few_share(cases, summarized):
    options = "--group", "sex", "--group", "age", "--min-group", 10
    summary = summarized(cases / "privacy/mingroup-two-columns.csv", *options)
    assert min(Counter(tuple(r.groups.values()) for r in summary.responses).values()) >= 10
    groups = summary.key_points[0].groups
    assert (groups["sex"]["F"].base, groups["age"]["old"].base) == (13, 13)


def test_a_weight_does_not_give_a_hidden_group_away(cases, summarized, tmp_path):
    path, options = cases / "privacy/mingroup-weights.csv", ("--group", "ward", "--weight", "w")
    summary = summarized(path, *options, "--min-group", 10)
    assert {r.weight for r in summary.responses} == {None} and "Island" not in everything_in(tmp_path / "out")
    assert [p.share for p in summary.key_points] == [p.share for p in summarized(path, *options).key_points]
    assert "weighted" in summary.to_html()
    with pytest.raises(ArgoraError, match="lack their weights"):
        summary.recount(0.7)


def test_a_masked_folder_holds_nothing_unmasked(cases, summarized, command, tmp_path):
    path, out = cases / "privacy/audit-left-unmasked.csv", tmp_path / "out"
    summarized(path)
    command("audit", out, "--size", 30)
    with pytest.raises(ArgoraError, match=r"audit\.xlsx would stay unmasked"):
        summarized(path, "--redact")
    (out / "audit.xlsx").rename(out / f".{'a' * 32}-audit.xlsx")
    (out / ".argora-summarize-killed/new").mkdir(parents=True)
    summarized(path, "--redact")
    assert "07700" not in everything_in(out)


def test_a_masked_run_has_the_counts_of_the_unmasked_one(cases):
    with (cases / "workbench/pii.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["answer"] for row in csv.DictReader(file)]
    summary, with_masks = argora.summarize(texts), argora.summarize(map(masked, texts))
    assert with_masks.key_points == summary.for_publishing(redact=True, find_names=False).key_points
