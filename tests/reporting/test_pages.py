import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import argora

HOSTILE = [
    "<script>document.title='run'</script> buses are late",
    "</script><img src=x> buses are late",
    "{{ 7*7 }} buses are late",
]


@pytest.fixture(scope="module")
def browser():
    system = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=system)


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's page from a file. It must raise no error and fetch nothing."""
    faults, pages = [], []

    def open_page(result, **options):
        (tmp_path / "page.html").write_text(result.to_html(), encoding="utf-8")
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.endswith("page.html") or faults.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def test_the_keyboard_opens_a_point_and_shows_shaded_quotes(show, survey):
    page = show(survey)
    point = page.locator("details.point").first
    for _ in range(12):
        page.keyboard.press("Tab")
        if point.locator("summary:focus").count():
            break
    page.keyboard.press("Enter")
    expect(point.locator(".quotes li:visible")).to_have_count(8)
    expect(point.locator(".quotes .w3").first).to_be_visible()
    point.locator(".more").press("Enter")
    assert point.locator(".quotes li:visible").count() > 8


def test_search_leaves_only_answers_with_the_word(show, survey):
    page = show(survey)
    page.fill("#search", "pothole")
    expect(page.locator("#found")).to_contain_text("answer")
    for panel in page.locator("details.point:visible").all():
        panel.evaluate("element => element.open = true")
    shown = page.locator("details.point:visible").all_inner_texts()
    assert 0 < len(shown) < len(survey.key_points)
    assert all("pothole" in text.lower() for text in shown)


def test_a_phone_needs_no_sideways_scrolling(show, survey):
    for result in (survey, argora.explain("Bus" + "s" * 90 + " are late", "Buses are unreliable")):
        page = show(result, viewport={"width": 360, "height": 700})
        page.evaluate("document.querySelectorAll('details').forEach(element => element.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_print_shows_every_point_with_quotes_and_no_controls(show, survey):
    page = show(survey)
    page.emulate_media(media="print")
    expect(page.locator("#search")).to_be_hidden()
    expect(page.locator(".name:visible")).to_have_count(len(survey.key_points))
    assert page.locator(".sample:visible").count() >= len(survey.key_points)


def test_the_report_reads_without_scripts(show, survey):
    page = show(survey, java_script_enabled=False)
    page.locator("details.point > summary").first.click()
    expect(page.locator(".quotes li").first).to_be_visible()


def test_users_text_stays_text_on_every_page(show):
    summary = argora.summarize(
        HOSTILE, topic=HOSTILE[1], key_points=HOSTILE[:1], groups={HOSTILE[0]: HOSTILE}, ids=HOSTILE
    )
    for result in (summary, argora.explain(HOSTILE[0], HOSTILE[1]), argora.word_table(summary, "k1")):
        page = show(result)
        assert page.title() != "run"
        assert page.locator("img").count() == 0
        assert HOSTILE[0] in page.locator("body").text_content()
