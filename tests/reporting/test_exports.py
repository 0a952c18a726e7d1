import csv
import zipfile

import docx
import openpyxl
import pyreadstat
import pytest
from lxml import etree
from pyrefiqda.refiproject import RefiProject

import argora

TEXTS = [
    "=1+1 😀 Hello. The bus is late \x0b<b>",
    "Rent is too high; ring 0161 496 0000",
    "",
    "N/A",
    "My bus is late too.",
]
POINTS = [
    {"id": "t", "text": "Transport", "kind": "theme"},
    {"id": "b", "text": "Buses are late", "label": "Late $buses$ & <co>", "parent": "t", "description": "Any delay."},
    {"id": "and", "text": "Rents are too high"},
]
LABEL = POINTS[1]["label"]


@pytest.fixture(scope="module")
def summary():
    columns = {"groups": {"age": list("xxyyy")}, "ratings": [0, 2, 3, 4, None], "waves": list("aabbb")}
    return argora.summarize(TEXTS, key_points=POINTS, **columns)


def test_the_coded_table_is_the_same_as_csv_sheet_and_spss(summary, tmp_path):
    summary.save(tmp_path)
    summary.export(tmp_path / "coded.sav")
    with (tmp_path / "coded.csv").open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.DictReader(lines))
    assert [row[LABEL] for row in rows] == list("10001") and rows[0]["text"] == "'" + TEXTS[0]
    assert [(row["rating"], row["sentiment"]) for row in rows[::2]] == [
        ("0.0", "negative"),
        ("3.0", ""),
        ("", "negative"),
    ]
    header, *cells = openpyxl.load_workbook(tmp_path / "results.xlsx")["Coded"].values
    assert list(header) == list(rows[0]) and [row[header.index(LABEL)] for row in cells] == [1, 0, 0, 0, 1]
    frame, about = pyreadstat.read_sav(tmp_path / "coded.sav")
    assert about.column_labels == list(header) and about.variable_value_labels["b"] == {0: "No", 1: "Yes"}
    assert (list(frame["b"]), frame["text"][0]) == ([1, 0, 0, 0, 1], TEXTS[0])
    again = argora.summarize(TEXTS, key_points=POINTS, coded=tmp_path / "coded.csv")
    assert again.responses[0].decisions == {"t": True, "b": True, "and": False}


def test_several_questions_share_a_coded_row(summarized, tmp_path):
    (tmp_path / "in.csv").write_text("id,What is good?,What is bad?\n7,The parks are lovely,The bus is late\n8,,Rent\n")
    (tmp_path / "points.txt").write_text("Buses are late")
    summarized(tmp_path / "in.csv", "--key-points", tmp_path / "points.txt")
    header, first, _ = csv.reader((tmp_path / "out/coded.csv").read_text("utf-8-sig").splitlines())
    assert dict(zip(header, first, strict=True))["What is bad?"] == "The bus is late" and sorted(first[-2:]) == [
        "0",
        "1",
    ]


def test_a_project_opens_in_another_reader_with_its_passages(summary, tmp_path):
    summary.export(tmp_path / "p.qdpx")
    project, archive = RefiProject.load(tmp_path / "p.qdpx", tmp_path / "work"), zipfile.ZipFile(tmp_path / "p.qdpx")
    (code,) = next(code for code in project.code_book.codes.code if code.name == "Transport").code
    passages = [
        archive.read(source.plain_text_path.replace("internal://", "sources/")).decode()[
            s.start_position : s.end_position
        ]
        for source in project.sources.text_source
        for s in source.plain_text_selection
        if any(coding.code_ref.target_guid == code.guid for coding in s.coding)
    ]
    assert passages == [r.text[m.start : m.end] for r in summary.responses for m in r.matches if m.key_point == "b"]
    assert code.name == LABEL and len(project.cases.case) == 3
    guids = etree.fromstring(archive.read("project.qde")).xpath("//@guid")
    assert len(guids) == len(set(guids))


def test_a_codebook_is_read_as_a_code_frame(summary, tmp_path):
    summary.export(tmp_path / "own.qdc")
    points = {p.text: p for p in argora.summarize(TEXTS, key_points=tmp_path / "own.qdc").key_points}
    assert (points[LABEL].parent, points[LABEL].people) == (points["Transport"].id, 2)
    codes = '<Code name="Folder" isCodable="false"><Code name="Café prices" isCodable="true"/></Code>'
    (tmp_path / "other.qdc").write_text(
        f'<CodeBook xmlns="urn:QDA-XML:codebook:0:4"><Codes>{codes}</Codes></CodeBook>', "utf-16"
    )
    assert [(p.text, p.parent) for p in argora.summarize(TEXTS, key_points=tmp_path / "other.qdc").key_points] == [
        ("Café prices", None)
    ]
    (tmp_path / "bad.qdc").write_text("<CodeBook>")
    with pytest.raises(argora.ArgoraError, match="not a codebook"):
        argora.summarize(TEXTS, key_points=tmp_path / "bad.qdc")


def test_the_word_report_has_headings_tables_and_charts_and_is_never_overwritten(summary, command, tmp_path):
    summary.save(tmp_path / "run")
    command("export", tmp_path / "run", "--out", tmp_path / "r.docx")
    document = docx.Document(tmp_path / "r.docx")
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    assert "Method" in [p.text for p in document.paragraphs if p.style.name == "Heading 1"]
    assert [LABEL, "67%", "2"] in [[cell.text for cell in row.cells][:3] for row in document.tables[0].rows]
    assert len(document.inline_shapes) == 2 and "Rent is too high" in text and "496" not in text
    assert "may have been edited" in command("export", tmp_path / "run", "--out", tmp_path / "r.docx", status=2).stderr


def test_each_chart_is_written_as_svg_and_png_or_refused(survey_rows, survey, tmp_path):
    texts = [row["answer"] for row in survey_rows]
    rated = argora.summarize(
        texts, key_points=POINTS, waves=[n % 3 for n in range(len(texts))], ratings=list(map(len, texts))
    )
    for chart in ("shares", "waves", "rating"):
        for ending in ("svg", "png"):
            rated.export(tmp_path / f"{chart}.{ending}", chart=chart)
        assert "Rents are too high" in "".join(etree.parse(tmp_path / f"{chart}.svg").getroot().itertext())
        assert (tmp_path / f"{chart}.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(argora.ArgoraError, match="no two waves"):
        survey.plot(chart="waves")


def test_a_name_under_two_codes_is_told_apart_by_them(tmp_path):
    codes = "".join(f'<Code name="{name}"><Code name="Cost"/></Code>' for name in ("Buses", "Housing"))
    (tmp_path / "codes.qdc").write_text(f"<CodeBook><Codes>{codes}</Codes></CodeBook>")
    summary = argora.summarize(["My rent is far too high."], key_points=tmp_path / "codes.qdc")
    assert {point.text for point in summary.key_points if point.people} == {"Housing", "Housing: Cost"}
