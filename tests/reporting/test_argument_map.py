import argora
from argora._records.arguments import Component, Link, MinedText
from argora._reporting.argument_map import map_pages


def chain(n_components, id_="chain", words="<script>alert(1)</script> is so"):
    """Each component supports the one before."""
    step = len(words) + 1
    components = [
        Component(id=f"T{n + 1}", type="claim", start=n * step, end=n * step + len(words), score=1, text=words)
        for n in range(n_components)
    ]
    links = [Link(f"T{n + 1}", f"T{n}", "support", 1) for n in range(1, n_components)]
    return MinedText(id=id_, text=f"{words}\n" * n_components, components=tuple(components), relations=tuple(links))


def is_in_view(element):
    return element.evaluate("e => { const b = e.getClientRects()[0]; return document.elementFromPoint(b.x + 9, b.y + 9)?.closest('a') === e }")  # fmt: skip # noqa: E501


def test_a_click_shows_the_other_side_and_the_words(show, letter_file):
    page = show(argora.mine(letter_file))
    shaded = (
        "e => [...e.querySelectorAll('[class^=w]')].some(w => !getComputedStyle(w).backgroundColor.endsWith(' 0)'))"
    )
    assert not page.locator(".text").evaluate(shaded)
    page.locator("a.marked", has_text="through the winter").click()
    assert "Evidence for “claim”" in page.locator(".node.chosen").inner_text()
    assert page.locator(".reach.chosen").evaluate(shaded)
    page.locator(".node", has_text="£22").press("Enter")
    assert "£22" in page.locator(".reach.chosen").inner_text()


def test_a_long_deep_document_scrolls_to_its_place_and_stays_text(show):
    page = show(next(map_pages([chain(1500)], "a test"))[1].decode())
    assert page.locator(".node").count() == 1500 and page.locator("script").count() == 1
    page.locator("#d1-T900 a").click()
    assert is_in_view(page.locator("#d1-T900-map"))
    page.locator("#d1-T40-map").click()
    assert is_in_view(page.locator("#d1-T40 a"))
    assert page.locator("#d1-T40").inner_text() == "<script>alert(1)</script> is so"


def test_many_documents_fill_several_pages():
    pages = dict(map_pages([chain(1, str(n), "word " * 30_000) for n in range(5)], "a test"))
    assert list(pages) == ["arguments.html", "arguments-2.html", "arguments-3.html"]
    assert b'id="d5-T1"' in pages["arguments-3.html"]


def test_a_premise_in_the_report_leads_to_its_place(browser, claim_summary, tmp_path):
    claim_summary.save(tmp_path)
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    page.locator(".point:not(.theme)", has_text="Shift workers").locator("summary").first.click()
    page.locator(".grounds a:visible", has_text="Shift workers").first.click()
    assert page.locator(".reach.chosen").inner_text().startswith("Shift workers")
    assert is_in_view(page.locator(".reach.chosen a")) and is_in_view(page.locator(".node.chosen"))
    page.close()
