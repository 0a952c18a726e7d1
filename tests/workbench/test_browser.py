import openpyxl
import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser, server):
    """No page may raise an error, break its policy or reach another address."""
    context, faults = browser.new_context(viewport={"width": 1300, "height": 900}), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
    context.on("request", lambda request: server.address in request.url or faults.append(request.url))

    def open_page(path="/"):
        page = context.new_page()
        page.goto(f"{server.address}{path}{'&' if '?' in path else '?'}token={server.token}")
        return page

    yield open_page
    context.close()
    assert faults == []


def settled(page):
    expect(page.locator("body.busy")).to_have_count(0)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()
    settled(page)


def go_to(page, screen):
    """A key that is pressed before the page has loaded does nothing."""
    page.get_by_role("link", name=screen, exact=True).click()
    page.wait_for_url(f"**/{screen.lower()}")


def key(page, name):
    page.keyboard.press(name)
    settled(page)


def test_from_upload_to_export(visit, survey_rows, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the survey"])
    sheet = book.create_sheet("Answers")
    for row in (
        ["answer", "age"],
        *([r["answer"], r["age"]] for r in survey_rows),
        ["<img src=x onerror=alert(1)> zebra", "65+"],
    ):
        sheet.append(row)
    book.create_sheet("Empty")
    book.active.append(["Collected in May"])
    book.save(tmp_path / "town.xlsx")

    page = visit()
    page.locator("[data-upload=answers]").set_input_files(tmp_path / "town.xlsx")
    page.locator("[data-query=sheet]").select_option("Answers")
    settled(page)
    expect(page.get_by_label("The answers").first).to_have_value("answer")
    page.get_by_role("checkbox", name="age").check()
    press(page, "Find the key points")
    expect(page).to_have_url(f"{page.url.rpartition('/')[0]}/town")

    page.get_by_label("Search these answers").fill("zebra")
    key(page, "Enter")
    expect(page.locator(".quotes blockquote")).to_have_text("<img src=x onerror=alert(1)> zebra")
    press(page, "Make a point")
    page.locator("dialog[open] [name=text]").fill("We need a zebra crossing")
    press(page, "Add")
    page.locator(".row", has_text="zebra").click()
    expect(page.locator(".quotes")).to_contain_text("you confirmed it")
    press(page, "Reword")
    page.locator("dialog[open] [name=text]").fill("?")
    press(page, "Save")
    expect(page.locator("dialog[open]")).to_contain_text("at least one word")
    page.locator("dialog[open] [name=text]").fill("Crossings are unsafe")
    press(page, "Save")
    press(page, "Delete")
    expect(page.locator(".row", has_text="Crossings are unsafe")).to_have_count(0)
    key(page, "u")
    expect(page.locator(".row", has_text="Crossings are unsafe")).to_have_count(1)

    go_to(page, "Review")
    assert page.locator(".card mark [class^=w]").count()
    for letter in "ynsyu":
        key(page, letter)
    expect(page.locator("main")).to_contain_text("3 decisions so far")

    go_to(page, "Audit")
    key(page, "Enter")
    press(page, "Undo U")
    for number in range(30):
        if number % 3 == 0:
            key(page, "1")
        key(page, "Enter")
    expect(page.locator("table")).to_contain_text("10 of 30")

    go_to(page, "Export")
    page.get_by_role("textbox", name="Title").fill("Our town")
    with page.expect_download() as download:
        page.get_by_role("link", name="report.html").click()
    report = download.value.path().read_text(encoding="utf-8")
    for words in ("Our town", "Crossings are unsafe", "Audited:", "3 decisions", "by age"):
        assert words in report


def test_a_second_tab_is_told_and_brought_up_to_date(visit, survey, tmp_path):
    survey.save(tmp_path / "earlier")
    first = visit()
    first.locator("[data-upload=run]").set_input_files(tmp_path / "earlier")
    first.locator("#point-k1").click()
    settled(first)
    second = visit("/projects/earlier?key_point=k2")
    press(first, "Delete")
    press(second, "Delete")
    expect(second.locator("#fault")).to_contain_text("another tab")
    assert (second.locator("#point-k1").count(), second.locator("#point-k2").count()) == (0, 1)


def test_the_page_shows_only_settings_that_are_stored(visit, server):
    project = server.begin("answer\nBuses are late. Ring 0161 496 0000\n", ["Buses are late"])
    page = visit(f"/projects/{project.name}/export")
    assert "token" not in page.url
    page.route("**/edits", lambda route: route.abort(), times=1)
    page.locator("#redacted").click()
    expect(page.locator("#fault")).to_contain_text("does not answer")
    expect(page.locator("#redacted")).not_to_be_checked()
    page.locator("#strictness").fill("7")
    page.locator("#redacted").click()
    settled(page)
    stored = project.get()["settings"]
    assert (page.locator("#redacted").is_checked(), page.input_value("#strictness")) == (stored["redacted"], "0.4")


def test_a_doubtful_header_is_asked_about_and_an_addition_is_shown_first(visit, tmp_path):
    rows = [f"{n},The number {n} bus is always late" for n in range(1, 9)]
    (tmp_path / "bare.csv").write_text("\n".join(rows[:6]))
    (tmp_path / "later.csv").write_text("\n".join([*rows[1:], "1,<b>Trams</b> are always late too"]))
    page = visit()
    for name, button in (("bare.csv", "Find the key points"), ("later.csv", "See what would be added")):
        page.locator("[data-upload=answers]").set_input_files(tmp_path / name)
        expect(page.locator("main")).to_contain_text("a header or the first answer")
        page.locator("#header-row").select_option("0")
        settled(page)
        if name == "bare.csv":
            page.get_by_text("More: weights").click()
            page.get_by_label("Row id").select_option("column 1")
        press(page, button)
    expect(page.locator("#plan")).to_contain_text("2 new, 1 changed, and 5 left out")
    expect(page.locator("#plan td").last).to_have_text("<b>Trams</b> are always late too")
    page.get_by_label("Replace it").check()
    press(page, "Add these answers")
    expect(page.locator("main")).to_contain_text("8 people answered")
