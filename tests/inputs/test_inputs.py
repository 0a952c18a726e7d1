import docx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from argora import ArgoraError
from argora._inputs.paths import read_inputs
from argora._inputs.tables.answers import Columns

SENTENCE = (
    "The café’s first-floor office was inspected on day {}, and nothing in the official file says who asked for it. "
)
PARAGRAPHS = [f"{n}. " + (SENTENCE.format(n) * (1 + n % 4)).strip() for n in range(1, 41)]
PICTURE = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw=="


def read(*paths, **columns):
    return read_inputs(paths, Columns(**columns), by_line=False)


@pytest.fixture
def print_pdf(browser, tmp_path):
    def write(name, html, **options):
        page = browser.new_page()
        page.set_content(html)
        page.pdf(path=tmp_path / name, format="A5", margin=dict.fromkeys(("top", "bottom", "left"), "2cm"), **options)
        page.close()
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "style",
    [
        "",
        "p { text-align: justify; margin: 0; text-indent: 2em }",
        "p { line-height: 2 }",
        "div { columns: 2; column-fill: auto }",
    ],
)
def test_a_pdf_gives_its_paragraphs_without_running_heads(print_pdf, style):
    furniture = {
        "display_header_footer": True,
        "header_template": '<p style="font-size:9px;margin:auto">ROE v. RURITANIA JUDGMENT</p>',
        "footer_template": '<p style="font-size:9px;margin:auto" class="pageNumber"></p>',
    }
    html = f"<!doctype html><style>{style}</style><div><h1>The Law</h1>" + "".join(
        f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS
    )
    (row,) = read(print_pdf("judgment.pdf", html, **furniture))
    assert (row.id, row.text.strip().split("\n\n")) == ("judgment", ["The Law", *PARAGRAPHS])
    assert row._origin.pages[0] == 0 < row._origin.pages[1] < row._origin.pages[2] < len(row.text)


def test_a_scan_is_refused_alone_and_listed_in_a_folder(print_pdf, tmp_path, caplog):
    picture = f'<img src="{PICTURE}" width="300" height="400" style="break-after: page; display: block">'
    with pytest.raises(ArgoraError, match=r"no text layer.*OCR"):
        read(print_pdf("scan.pdf", picture))
    print_pdf("partly.pdf", f"{picture}<p>{PARAGRAPHS[3]}</p>")
    (tmp_path / "notes.doc").write_text("x")
    partly, scan = read(tmp_path)
    assert (partly.text.strip(), partly._origin.pages, scan.reason) == (PARAGRAPHS[3], (0, 0), "a scan without text")
    assert all(name in caplog.text for name in ("partly.pdf: Some pages have pictures", "scan.pdf", "notes.doc"))


def test_a_blank_pdf_is_refused(tmp_path):
    with pypdfium2.PdfDocument.new() as pdf:
        pdf.new_page(200, 200)
        pdf.save(tmp_path / "blank.pdf")
    with pytest.raises(ArgoraError, match="no text layer"):
        read(tmp_path / "blank.pdf")


def test_word_gives_tables_and_accepts_tracked_changes(tmp_path):
    document = docx.Document()
    document.add_heading("Reply")
    changed = document.add_paragraph("We ")._p
    changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>oppose</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>support it.</w:t></w:r></w:ins>"))
    document.add_paragraph().add_run("Type your answer here.").font.hidden = True
    question, answer = document.add_table(1, 2).rows[0].cells
    question.text, answer.text = "Why?", "It is cheap."
    document.save(tmp_path / "reply.docx")
    assert read(tmp_path / "reply.docx")[0].text == "Reply\n\nWe support it.\n\nWhy?\n\nIt is cheap.\n"


def test_markdown_gives_what_its_reader_sees(tmp_path):
    source = "---\ntitle: x\n---\n# Reply\n\nWe **do not**\nwant [it](http://a.example) &amp; `a<b`.\n\n- one\n- two\n"
    (tmp_path / "reply.md").write_text(source + "\n| a | b |\n|---|---|\n| c | d |\n")
    assert read(tmp_path / "reply.md")[0].text == "Reply\n\nWe do not want it & a<b.\n\none\n\ntwo\n\na\tb\n\nc\td\n"


def test_documents_are_named_by_their_files_and_rows_by_their_column(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    for name in ("a.txt", "a.md", "deep/b.txt", ".hidden.txt", "~$open.docx"):
        (tmp_path / "in" / name).write_text("One.\nTwo.", encoding="utf-16")
    assert [row.id for row in read(tmp_path / "in")] == ["a.md", "a.txt", "deep/b"]
    (tmp_path / "rows.csv").write_text("key,said\nx,One.\ny,Two.\n")
    assert [(row.id, row.text) for row in read(tmp_path / "rows.csv", texts=["said"], id="key")] == [
        ("x", "One."),
        ("y", "Two."),
    ]
    assert len(read_inputs([tmp_path / "in/a.txt"], Columns(), by_line=True)) == 2


@pytest.mark.parametrize(
    ("name", "message"), [("a.pdf", "not a PDF"), ("a.docx", "not a Word document"), ("a.doc", "Cannot read .doc")]
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, message):
    (tmp_path / name).write_text("Not what its name says.")
    with pytest.raises(ArgoraError, match=message):
        read(tmp_path / name)


def test_a_form_keeps_its_repeated_answers_and_a_compound_its_hyphen(print_pdf):
    pages = "".join(f'<p>Question {n}</p><p style="break-after: page">I strongly disagree.</p>' for n in (1, 2))
    (row,) = read(print_pdf("form.pdf", pages + '<p style="width: 10em">We must help all low-income families.</p>'))
    assert row.text.count("I strongly disagree.") == row.text.count("Question") == 2 and "low-income" in row.text


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("---\ntitle: x\n...\n\nWe oppose it.\n\n---\n\nEnd", "We oppose it. End"),
        ("---\nSummary: no.\n\nMore.\n\n---\n", "Summary: no. More."),
        ("<style>p {}</style><table><tr><td>Cost</td><td>Too high</td></tr></table>", "Cost Too high"),
        ("12. We ~~support~~ oppose it.[^1]\n\n[^1]: Ibid.", "12. We oppose it.[^1] [^1] Ibid."),
    ],
)
def test_markdown_loses_no_words_and_adds_none(tmp_path, source, words):
    (tmp_path / "a.md").write_text(source)
    assert read(tmp_path / "a.md")[0].text.split() == words.split()
