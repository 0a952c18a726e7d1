import csv
import io

import docx
import pytest
from axe_playwright_python.sync_playwright import Axe

from argora import Arguments
from argora._records.arguments import Component, Link, MinedText
from argora._reporting.brief import brief_of, statements_of
from argora._reporting.pinpoints import Pinpoints

TEXT = """\
1. The judge held that the <b>rent</b> was due.
2. The tenant says that =the roof leaks, since the carpet is wet.
A. Discussion
3. I am not sure that the lease is clear. The notice came late. It is raining.
4. The appeal is allowed.
"""


def part(number, words, actor, type_="claim", voice="party", lead="", **flags):
    start, attributes = TEXT.index(words), {"voice": "court" if actor == "court" else voice}
    weights = ((start - len(lead), start - 1, 0.0),) if lead else ()
    where = {"start": start, "end": start + len(words), "text": words, "words": weights}
    return Component(id=f"T{number}", type=type_, score=1, actor=actor, attributes=attributes, **where, **flags)


APPEAL = MinedText(
    id="appeal",
    text=TEXT,
    components=(
        part(1, "the <b>rent</b> was due", "the judge", voice="lower-court", rejected=True),
        part(2, "=the roof leaks", "the tenant"),
        part(3, "the carpet is wet", "the tenant", "premise"),
        part(4, "the lease is clear", "court", lead="3. I am not sure that "),
        part(5, "The notice came late", "court", "premise"),
        part(6, "It is raining", "court", "premise"),
        part(7, "The appeal is allowed", "court", main=True),
    ),
    relations=(
        Link("T3", "T2", "support", 0.9),
        Link("T5", "T7", "support", 0.9),
        Link("T6", "T7", "support", 0.2),
        Link("T7", "T1", "attack", 0.9),
    ),
)


def arguments(*documents):
    return Arguments(documents=documents, warnings=(), model="a test", model_digest="", version="0")


def test_a_brief_has_the_holding_then_each_side_and_no_unlikely_ground():
    brief = brief_of(APPEAL, statements_of(APPEAL))
    (holding,) = brief.main
    assert (brief.heading, holding.statement.place, holding.answers.holder) == (
        "Holdings",
        "¶ 4",
        "the judge (lower court)",
    )
    assert [ground.statement.text for ground in holding.grounds] == ["The notice came late"]
    assert list(brief.others) == ["the judge (lower court)", "the tenant", "court"]
    assert brief.others["court"][0].statement.before == "I am not sure that "


@pytest.mark.parametrize(
    ("text", "pages", "expected"),
    [
        ("[7] One thing is so.\n1. Heading\n[8] Another is so.\nA quoted X.\n[9] The end is near.", (), "¶ 8"),
        ("11. One thing is so.\n12. Another is so.\nFOR THESE REASONS\n1. Holds X.", (), "after ¶ 12"),
        (
            "We have long had two wishes for this town:\n1. Buses\n2. Trains\nThat is why we ask for X.",
            (),
            "paragraph 4",
        ),
        ("The first page.\nThe second has X.", (0, 16), "p. 2"),
    ],
)
def test_a_place_is_cited_by_the_documents_own_numbers(text, pages, expected):
    assert Pinpoints(MinedText(id="", text=text, pages=pages)).of(text.index("X")) == expected


def test_the_page_filters_and_its_pinpoints_lead_to_the_text(show):
    page = show(arguments(APPEAL))
    assert not Axe().run(page).response["violations"]
    page.get_by_label("Actor").select_option("the tenant")
    assert page.locator(".entries > li:visible").count() == 1 and "2 of 7" in page.get_by_role("status").inner_text()
    page.get_by_label("Actor").select_option("")
    page.get_by_label("Type").select_option("rejected")
    assert "the <b>rent</b> was due" in page.locator(".entries > li:visible").inner_text()
    page.locator(".pinpoint:visible").first.click()
    assert page.locator(".reach.chosen").inner_text() == "the <b>rent</b> was due"


def test_a_folder_has_a_table_of_all_claims_that_reaches_later_pages(browser, tmp_path):
    arguments(APPEAL, MinedText(id="long", text="word " * 90_000), APPEAL).save(tmp_path, "html")
    page = browser.new_page()
    page.goto((tmp_path / "arguments.html").as_uri())
    assert not Axe().run(page).response["violations"]
    page.get_by_role("searchbox").fill("ROOF leaks")
    assert page.locator("tbody tr:visible").count() == 2
    page.locator("tbody tr:visible a").last.click()
    assert page.locator(".reach.chosen").inner_text() == "=the roof leaks" and "arguments-3.html" in page.url
    page.close()


def test_word_and_the_table_hold_the_same_claims(tmp_path):
    arguments(APPEAL).save(tmp_path, ["docx", "csv"])
    lines = [paragraph.text.strip() for paragraph in docx.Document(tmp_path / "brief.docx").paragraphs]
    assert lines[lines.index("Holdings") + 1 :][:3] == [
        "The appeal is allowed [¶ 4]",
        "In answer to the judge (lower court): the <b>rent</b> was due [¶ 1]",
        "For: The notice came late [¶ 3]",
    ]
    rows = list(csv.DictReader(io.StringIO((tmp_path / "claims.csv").read_text(encoding="utf-8-sig"))))
    assert [(row["actor"], row["main"], row["rejected"], row["for"]) for row in rows[::3]] == [
        ("the judge", "0", "1", "0"),
        ("court", "1", "0", "1"),
    ]
    assert not rows[1]["claim"].startswith("=") and rows[2]["quotation"] == "I am not sure that the lease is clear"
