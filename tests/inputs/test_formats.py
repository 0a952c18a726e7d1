"""Packed files, JSON, statistical files, web pages, e-mail, and other word processors."""

import gzip
import json
import zipfile
from email.message import EmailMessage

import pandas as pd
import pyreadstat
import pytest

from argora import ArgoraError
from argora._inputs import limits
from argora._inputs.paths import read_inputs
from argora._inputs.reading_log import FileOptions, reading_log
from argora._inputs.tables.answers import Columns
from argora._text.options_ticked import options_by_cell

ANSWERS = ["The café is closed on Sundays", "Rent is far too high here"]
CSV = "id,answer\n" + "".join(f"{number},{answer}\n" for number, answer in enumerate(ANSWERS, 1))
RECORDS = [{"id": number, "answer": answer} for number, answer in enumerate(ANSWERS, 1)]


def read(path, options=None, **columns):
    return read_inputs([path], Columns(**columns), FileOptions(**options or {}), by_line=True)


def texts(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row.text.strip() for row in read(path, options)]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(CSV.encode("cp1252"))),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", json.dumps(ANSWERS)),
        ("a.json", json.dumps({"survey": "Town", "responses": RECORDS})),
        ("a.json", pd.DataFrame(RECORDS).to_json()),
        ("a.json", "\n".join(map(json.dumps, RECORDS))),
        ("a.txt", CSV.replace(",", "\t").encode("utf-16")),
        ("a.csv", CSV + "\nTotal,2\nAverage,1\n"),
        ("a.csv", CSV.replace("2,", "id,answer\n2,")),
    ],
)
def test_each_holds_the_same_answers(tmp_path, name, content):
    assert texts(tmp_path / name, content) == ANSWERS


def test_the_header_and_the_encoding_can_be_named(tmp_path):
    assert texts(tmp_path / "a.csv", f"id,note\n7,old\n\n{CSV}", header_row=4) == ANSWERS
    assert texts(tmp_path / "a.csv", CSV.encode("cp850"), encoding="cp850") == ANSWERS
    for encoding, cause in (("utf-8", "not all in utf-8"), ("klingon", "no encoding")):
        with pytest.raises(ArgoraError, match=cause):
            read(tmp_path / "a.csv", {"encoding": encoding})


def test_a_zip_file_is_its_one_table_or_a_folder_of_documents(tmp_path):
    assert [row.text for row in read(zipped(tmp_path / "a.zip", {"export/a.csv": CSV}))] == ANSWERS
    members = {"in/a.txt": "One.", "in/b.pdf": "Broken", "__MACOSX/._a.txt": "x", "../c.txt": "Outside", "d.png": "x"}
    with reading_log() as log:
        rows = read(zipped(tmp_path / "b.zip", members))
    assert [(row.id, row.text, row.reason) for row in rows] == [
        ("in/a", "One.", None),
        ("in/b", "", "unreadable file"),
    ]
    assert [notice.file for notice in log.notices] == ["d.png", "in/b.pdf"]


def test_packed_files_are_held_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, limits.UNPACKED, 10_000)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a\n" * 10_000))
    for path in (tmp_path / "a.txt.gz", zipped(tmp_path / "a.zip", {"a.txt": "a\n" * 10_000})):
        with pytest.raises(ArgoraError, match="10,000 bytes when unpacked"):
            read(path)


@pytest.mark.parametrize(("suffix", "write"), [(".sav", pyreadstat.write_sav), (".dta", pyreadstat.write_dta)])
def test_spss_and_stata_give_their_labels(tmp_path, suffix, write):
    labels = {
        "column_labels": ["Area", "What should change?"],
        "variable_value_labels": {"v1": {1: "North", 2: "South"}},
    }
    write(pd.DataFrame({"v1": [1, 2], "v2": ANSWERS}), path := tmp_path / f"a{suffix}", **labels)
    assert [(row.text, row.groups["area"], row._origin.question) for row in read(path, groups=["area"])] == [
        (ANSWERS[0], "North", "What should change?"),
        (ANSWERS[1], "South", "What should change?"),
    ]


def test_a_web_page_gives_what_its_reader_sees(tmp_path):
    page = "<title>T</title><nav>Home</nav><h1>Reply</h1><p>We <del>like</del>\n<b>oppose</b> caf&eacute;s.<script>x"
    assert texts(tmp_path / "a.html", page) == ["Reply\n\nWe oppose cafés."]
    assert texts(tmp_path / "a.html", "<div>" * 5000 + "Deep") == ["Deep"]


def test_rich_text_and_open_document(tmp_path):
    assert texts(tmp_path / "a.rtf", r"{\rtf1\ansi We oppose caf\'e9s.\par Two.}") == ["We oppose cafés.\n\nTwo."]
    body = (
        "<t:tracked-changes><t:p>Gone</t:p></t:tracked-changes><t:h>Reply</t:h><t:p>We<t:s/><t:span>do</t:span>.</t:p>"
    )
    path = zipped(tmp_path / "a.odt", {"content.xml": f'<r xmlns:t="urn:text">{body}</r>'})
    assert read(path)[0].text == "Reply\n\nWe do.\n"


def test_an_e_mail_gives_its_senders_words_and_attachments(tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "kim@example.org", "Re: the plan"
    mail.set_content("We oppose cafés.\n\nOn 1 May, the Council wrote:\n> We plan more cafés.\n", charset="latin-1")
    mail.add_attachment("They are loud.", filename="reasons.txt")
    assert texts(tmp_path / "a.eml", mail.as_bytes()) == ["We oppose cafés.\n\nThey are loud."]


@pytest.mark.parametrize("name", ["a.zip", "a.csv.gz", "a.json", "a.sav", "a.dta", "a.rtf", "a.odt"])
def test_a_damaged_file_is_named(tmp_path, name):
    with pytest.raises(ArgoraError, match=name):
        texts(tmp_path / name, "Not what its name says.")


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["Bus;Car", "Car", "Bus"], {"Bus", "Car"}),
        (["Parent, guardian", "Pupil", "Parent, guardian, Pupil"], {"Parent, guardian", "Pupil"}),
        (["A;", "B;", "A;B;", "C;", "D;", "E;"], set("ABCDE")),
        (["Leeds, UK", "York, UK", "Leeds"], set()),
        (["Yes", "Yes, sometimes", "Yes, often", "No"], set()),
        (["£10,000", "£20,000"], set()),
    ],
)
def test_ticked_options_are_told_from_names_with_commas(cells, options):
    assert {option for theirs in options_by_cell(cells).values() for option in theirs} == options


def test_a_lone_columns_first_answer_is_not_taken_for_a_header(tmp_path):
    with pytest.raises(ArgoraError, match="a header or the first answer"):
        texts(tmp_path / "a.csv", "sep=,\nWhat should change?\nBuses, sadly\nRent is too high\n")


IDEAS = [f"We need {thing} in the town centre" for thing in ("trees", "buses", "shops", "bins", "seats", "art", "loos")]


@pytest.mark.parametrize(
    "top",
    [
        "Name,Suggestion\nJo,More trees\n,\nTom,Why is the library shut on Sundays?\n",
        "Your ideas\nMore trees\nCan we have a skate park?\n",
    ],
)
def test_an_answer_that_is_a_question_is_no_header(tmp_path, top):
    rest = "".join(
        f"P{'x' * n}, {idea}\n".replace(", ", ",") if "," in top else f"{idea}\n" for n, idea in enumerate(IDEAS)
    )
    assert len(texts(tmp_path / "a.csv", top + rest)) == 2 + len(IDEAS)


@pytest.mark.parametrize("first", ["Cheaper buses", "I never got a response from the council.", "Why is my rent high?"])
def test_a_first_answer_is_not_lost_as_a_header(tmp_path, first):
    with pytest.raises(ArgoraError, match="--no-header"):
        texts(tmp_path / "a.csv", "\n".join([first, *IDEAS]))


@pytest.mark.parametrize(
    ("heading", "cells", "is_read"),
    [
        ("What is your child's name? (optional)", [f"kim lee{'x' * n}" for n in range(7)], False),
        ("Where do you live?", [f"near the old mill{'s' * n}" for n in range(7)], False),
        ("How do you travel?", ["By car", "On foot"] * 3 + ["My own little boat"], False),
        ("What do you dislike about your phone?", [idea.replace("We need", "It lacks") for idea in IDEAS], True),
    ],
)
def test_only_open_questions_get_a_section(tmp_path, heading, cells, is_read):
    pd.DataFrame({"What should change?": IDEAS, heading: cells}).to_csv(tmp_path / "a.csv", index=False)
    assert (heading in {row.topic for row in read(tmp_path / "a.csv")}) == is_read


def test_a_short_sheet_of_answers_is_no_cover(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Ward": range(50)}).to_excel(book, sheet_name="Wards", index=False)
        pd.DataFrame({"Answer": IDEAS}).to_excel(book, sheet_name="Paper", index=False)
    with pytest.raises(ArgoraError, match="--sheet"):
        read(tmp_path / "a.xlsx")


def test_notes_beside_a_table_do_not_make_a_row_its_header(tmp_path):
    rows = [["Ward", "What should change?"], *(["North", idea] for idea in IDEAS)]
    rows[2] += ["x", "ring"]
    pd.DataFrame(rows).to_excel(tmp_path / "a.xlsx", index=False, header=False)
    assert [row.text for row in read(tmp_path / "a.xlsx")] == IDEAS
