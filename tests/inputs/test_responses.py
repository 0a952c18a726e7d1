import json

import openpyxl
import pytest

from argora import ArgoraError
from argora._inputs.tables.answers import Columns, rows_from_table
from argora._inputs.tables.table import read_table
from argora._text.non_answers import is_non_answer

ANSWERS = ["The café is closed, sadly", "Rent is too high.\nSo are the fares.", "We need more buses at night"]
CLEAN = "id,answer\n" + "".join(f'{number},"{answer}"\n' for number, answer in enumerate(ANSWERS, 1))


def read(path, **columns):
    return rows_from_table(read_table(path), Columns(**columns))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n", 3).encode(),
        CLEAN.replace("high.\n", "high._x000D_\n").encode(),
        CLEAN.replace(',"', ';"').replace("id,", "id;").encode(),
        CLEAN.replace(',"', '\t"').replace("id,", "id\t").encode(),
        f"Residents' survey 2024\n\n{CLEAN}".encode(),
    ],
    ids=["clean", "bom", "utf-16", "cp1252", "crlf", "x000D", "semicolons", "tabs", "title"],
)
def test_debris_reads_as_the_clean_file(content, tmp_path):
    (tmp_path / "a.csv").write_bytes(content)
    assert [(row.id, row.text) for row in read(tmp_path / "a.csv", id="id")] == list(zip("123", ANSWERS, strict=True))


def test_workbooks_json_lines_and_plain_text_are_read(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Survey"], [], ["id", "answer"], *enumerate(ANSWERS, 1)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"n": 1, "answer": answer}) + "\n" for answer in ANSWERS))
    (tmp_path / "a.txt").write_text("Buses, trains and trams\nRent is high\n")
    assert (
        [row.text for row in read(tmp_path / "a.xlsx")] == [row.text for row in read(tmp_path / "a.jsonl")] == ANSWERS
    )
    assert [row.text for row in read(tmp_path / "a.txt")] == ["Buses, trains and trams", "Rent is high"]


def test_two_columns_of_prose_are_listed_for_the_user_to_choose(tmp_path):
    (tmp_path / "a.csv").write_text("likes,dislikes\nThe parks are lovely here,The buses are always late\n")
    with pytest.raises(ArgoraError, match=r"(?s)(?=.*--text)(?=.*likes.*dislikes)"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "content"), [("a.xlsx", b"PK\x03\x04broken"), ("a.jsonl", b'{"a": 1}\n{"a"'), ("a.csv", None)]
)
def test_an_unreadable_file_is_named(name, content, tmp_path):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ArgoraError, match=name):
        read(tmp_path / name)


def test_polis_comments_keep_their_authors_votes_and_moderation(shared_data):
    rows = read(shared_data / "polis/american-assembly.bowling-green.csv")
    assert all(row.author and row.votes for row in rows)
    assert 0 < sum(bool(row.reason) for row in rows) < len(rows)


@pytest.mark.parametrize("text", ["No comment", "n/a", "Don't know.", "-", "See above", "NONE", "not sure", "???"])
def test_non_answers(text):
    assert is_non_answer(text)


@pytest.mark.parametrize(
    "text", ["No buses", "More testing", "Parking", "I don't know why the library closed", "None of the lights work"]
)
def test_short_or_negative_answers_are_answers(text):
    assert not is_non_answer(text)
