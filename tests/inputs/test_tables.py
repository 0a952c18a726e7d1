"""Files as people save them, and files past the limits."""

import csv
import io
import json
import resource
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import docx
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import argora
from argora import ArgoraError
from argora._inputs import limits
from argora._inputs.key_points import read_key_points
from argora._inputs.paths import read_inputs
from argora._inputs.stances import parse_stance
from argora._inputs.tables.answers import Columns
from argora._inputs.tables.table import read_table

LIKES = ["The parks are lovely in the spring", "I love our green parks"]
DISLIKES = ["The buses are always late at night", "Our buses never run on time"]
LIKE, DISLIKE = "What do you like?", "What should change?"
QUALTRICS = [
    ["StartDate", "ResponseId", "Q1", "Q2", "Q3"],
    ["Start Date", "Response ID", LIKE, DISLIKE, "Your e-mail"],
    [json.dumps({"ImportId": name}) for name in ("startDate", "_recordId", "QID1_TEXT", "QID2_TEXT", "QID3_TEXT")],
    *(["2025-03-01", f"R_{n}", LIKES[n], DISLIKES[n], f"some.one.{n}@example.org"] for n in range(2)),
]
MONKEY = [
    ["Respondent ID", "Collector ID", "How do you travel?", "", "", "", "", LIKE, DISLIKE],
    ["", "", "Bus", "Car", "Bike", "Foot", "Other (please specify)", *["Open-Ended Response"] * 2],
    *([f"R_{n}", "7", "Bus", "Car", "Bike", "Foot", "", LIKES[n], DISLIKES[n]] for n in range(2)),
]


def save(path, rows, encoding="utf-8", delimiter=","):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    elif path.suffix == ".parquet":
        pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:]))
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def read(path, **columns):
    return read_inputs([path], Columns(**columns), by_line=True)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("titles", [[], [["Town survey"], []]])
@pytest.mark.parametrize("rows", [QUALTRICS, QUALTRICS[:2] + QUALTRICS[3:], MONKEY], ids=["3 rows", "2 rows", "monkey"])
def test_a_survey_tools_extra_header_rows_are_no_answers(tmp_path, rows, titles, suffix):
    found = read(save(tmp_path / f"export{suffix}", titles + rows), texts=["what should CHANGE?"])
    assert [(row.id, row.text, row.topic) for row in found] == [(f"R_{n}", DISLIKES[n], None) for n in range(2)]


@pytest.mark.parametrize("rows", [QUALTRICS, MONKEY], ids=["qualtrics", "monkey"])
def test_an_exports_open_questions_are_found_and_its_address_field_is_not(tmp_path, rows):
    found = read(save(tmp_path / "export.csv", rows))
    assert [(row.topic, row.text) for row in found[:2]] == [(LIKE, LIKES[0]), (DISLIKE, DISLIKES[0])]
    assert len(found) == 4


def test_each_question_gets_a_section_and_each_person_counts_once(command, tmp_path):
    path = save(tmp_path / "two.csv", [["id", LIKE, DISLIKE], *zip("ab", LIKES, DISLIKES, strict=True)])
    command("summarize", path, "--text", LIKE, "--text", DISLIKE, "--out", tmp_path / "run")
    summary = argora.Summary.load(tmp_path / "run")
    assert {(point.topic, point.people, point.base) for point in summary.key_points} == {(LIKE, 2, 2), (DISLIKE, 2, 2)}
    assert (summary.totals["people"], summary.warnings) == (2, ())
    assert argora.explain("a", summary.key_points[-1].id, run=summary).text == DISLIKES[0]


def test_duplicate_ids_are_reported():
    assert "Duplicate ids: 1, such as '7'" in argora.summarize(DISLIKES, ids=[7, 7]).warnings[0]


@pytest.mark.parametrize("spellings", ["1/-1", "Pro/CON", "for/against", "+1/−1", "Strongly agree/Disagree"])
def test_stances_in_any_spelling(spellings):
    assert [parse_stance(cell, "here") for cell in spellings.split("/")] == [1, -1]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Die Straßen sind überfüllt, und das Café schließt"),
        ("cp1252", "It’s £5 – too much"),
        ("cp1252", "It costs £££ these days, déjà vu €€€"),
        ("cp1252", "Hyvää päivää, bussit ovat myöhässä"),
        ("cp1252", "¿Por qué llegan tarde? ¡Más autobuses!"),
        ("cp1250", "Autobusy zawsze się spóźniają"),
        ("cp1254", "Otobüsler hep geç kalıyor, kiralar çok yüksek"),
        ("cp1251", "Автобусы постоянно опаздывают, а аренда слишком дорогая"),
        ("cp932", "家賃が高すぎるので、もっと安い住宅が必要です"),
        ("gb18030", "房租太高了，我们需要更多的公共住房和公交车"),
    ],
)
def test_a_spreadsheets_own_encoding_is_recognised(tmp_path, encoding, text):
    rows = [["id", "answer"], *([n, text] for n in range(5))]
    assert read(save(tmp_path / "a.csv", rows, encoding))[0].text == text


@pytest.mark.parametrize(
    "content",
    [
        ",answer\n0,{}\n1,{}\n",
        "Survey:,Town 2025\nid,age,answer\n1,30,{}\n2,40,{}\n",
        "Town survey\n\nanswer\n{}\n{}\n",
        "id,type,answer\n1,Open-ended response,{}\n2,Open-ended response,{}\n",
        "Nr;Was soll sich tun, und warum?\n1;{}\n2;{}\n",
    ],
)
def test_the_header_and_the_separator_are_found(tmp_path, content):
    answers = [f"Well, {answer}" if ";" in content else answer for answer in DISLIKES]
    (tmp_path / "a.csv").write_text(content.format(*answers))
    assert [row.text for row in read(tmp_path / "a.csv")] == answers


def test_an_export_keeps_short_answers_but_not_names_or_previews(tmp_path):
    ids = [json.dumps({"ImportId": name}) for name in ("status", "QID1_TEXT", "QID2_TEXT", "QID3_1")]
    rows = [["Status", "Q1", "Q2", "Q3"], ["Response Type", "Biggest problem?", "Your name and address", DISLIKE], ids]
    rows += [
        [kind, "Traffic", "A Resident, Rose Cottage, Leeds", DISLIKES[0]] for kind in ("IP Address", "Survey Preview")
    ]
    found = read(save(tmp_path / "a.csv", rows))
    assert [(row.topic, bool(row.reason)) for row in found[:3]] == [
        ("Biggest problem?", False),
        (DISLIKE, False),
        ("Biggest problem?", True),
    ]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_only_the_columns_that_are_named_are_kept(tmp_path, monkeypatch, suffix):
    monkeypatch.setitem(limits.LIMITS, limits.CELLS, 10)
    path = save(
        tmp_path / f"wide{suffix}", [["id", "said", *"abcdefgh"], *([str(n), LIKES[n], *"12345678"] for n in range(2))]
    )
    assert [(row.id, row.text) for row in read(path, texts=["Said"])] == [("0", LIKES[0]), ("1", LIKES[1])]


def test_key_points_are_read_from_any_table(tmp_path):
    rows = [[" Key Point ID", "KEY-POINT", "Stance"], ["a", "Rent is high", "Pro"], ["b", "Rent is low", "against"]]
    files = [save(tmp_path / f"k{suffix}", rows) for suffix in (".parquet", ".jsonl")]
    files += [save(tmp_path / f"k{s}", [["Points"], [], *rows], "utf-16", ";") for s in (".csv", ".xlsx")]
    for path in files:
        assert [(p.id, p.text, p.stance) for p in read_key_points(path).points] == [
            ("a", rows[1][1], 1),
            ("b", rows[2][1], -1),
        ]


CELLS = st.text(st.sampled_from("ab é房🚌\n\t,;|\"'=\\<&"), max_size=20).map(lambda cell: f"x{cell}x")


@given(
    cells=st.lists(CELLS, min_size=1, max_size=5),
    suffix=st.sampled_from([".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_table_survives_every_format(tmp_path_factory, cells, suffix, encoding, delimiter):
    rows = [["id", "answer"], *([str(number), cell] for number, cell in enumerate(cells))]
    table = read_table(save(tmp_path_factory.getbasetemp() / f"table{suffix}", rows, encoding, delimiter))
    assert [table.header, *table.rows] == rows


def rewritten(path, name, change):
    """The archive, with one member changed."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return path


def far_corner(folder):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "answer", "stray"
    book.save(folder / "corner.xlsx")
    return folder / "corner.xlsx"


def one_string_many_times(folder):
    path = save(folder / "echo.xlsx", [["answer"], *[["echo"]] * 2000])
    return rewritten(path, "xl/sharedStrings.xml", lambda xml: xml.replace(b"echo", b"e" * 5_000_000))


def swollen_word_file(folder):
    docx.Document().save(folder / "swollen.docx")
    padded = b"<w:body>" + b"<w:p/>" * 20_000_000
    return rewritten(folder / "swollen.docx", "word/document.xml", lambda xml: xml.replace(b"<w:body>", padded))


def swollen_pdf(folder):
    stream = zlib.compress(zlib.compress(b"(a) Tj " * 20_000_000, 1))
    content = b"%%PDF-1.4\n1 0 obj\n<</Filter[/FlateDecode/FlateDecode]>>\nstream\n%b\nendstream\nendobj\n" % stream
    (folder / "swollen.pdf").write_bytes(content)
    return folder / "swollen.pdf"


def written(name, make):
    def write(folder):
        (folder / name).write_text(make())
        return folder / name

    write.__name__ = name
    return write


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (far_corner, "cells"),
        (one_string_many_times, "bytes when unpacked"),
        (swollen_word_file, "markup"),
        (swollen_pdf, "markup"),
        (written("rows.csv", lambda: "id,text\n" + "1,a\n" * 5_000_001), "5,000,000 rows"),
        (written("line.txt", lambda: "word " * 2_100_000), "10,000,000 characters"),
        (written("quote.csv", lambda: 'id,text\n1,"' + ("a" * 99 + "\n") * 110_000), "never closed"),
        (written("wide.csv", lambda: "a," * 30_000 + "a\n" + "b," * 30_000 + "b\n"), "columns"),
        (written("deep.jsonl", lambda: "[" * 100_000), "is not JSON"),
    ],
)
def test_past_a_limit_the_refusal_is_clear_and_takes_little_memory(tmp_path, make, cause):
    done = subprocess.run(
        [Path(sys.executable).with_name("argora"), "summarize", make(tmp_path), "--out", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (800_000_000,) * 2),
        env={"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_a_table_at_the_limit_is_read_and_one_past_it_is_not(tmp_path, monkeypatch, suffix):
    monkeypatch.setitem(limits.LIMITS, limits.ROWS, 10)
    assert len(read(save(tmp_path / f"a{suffix}", [["answer"], *[["Late buses"]] * 9]))) == 9
    with pytest.raises(ArgoraError, match="more than 10 rows"):
        read(save(tmp_path / f"a{suffix}", [["answer"], *[["Late buses"]] * 11]))


def test_the_manual_states_every_limit(root):
    manual = (root / "docs/input.md").read_text(encoding="utf-8")
    assert all(f"{most:,}" in manual for most in limits.LIMITS.values())
