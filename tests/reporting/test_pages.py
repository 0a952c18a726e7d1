from playwright.sync_api import expect

import argora
from argora._statistics.audit_sample import Sample
from argora._statistics.counting import recounted
from argora._statistics.tally import Tally

HOSTILE = [
    "<script>document.title='run'</script> buses are late",
    "</script><img src=x> buses are late",
    "{{ 7*7 }} buses are late",
]


def test_the_keyboard_opens_a_theme_and_its_point_and_shows_shaded_quotes(show, survey):
    page = show(survey)
    point = page.locator(".points .points > li > .point").first
    expect(point).to_be_hidden()
    for panel in (page.locator(".point.theme").first, point):
        for _ in range(12):
            page.keyboard.press("Tab")
            if panel.locator("> summary:focus").count():
                break
        page.keyboard.press("Enter")
    expect(point.locator(".quotes li:visible")).to_have_count(8)
    expect(point.locator(".quotes .w4").first).to_be_visible()
    point.locator(".more").press("Enter")
    assert point.locator(".quotes li:visible").count() > 8


def test_search_puts_its_hits_first_however_they_were_typed(show, survey_rows):
    texts = [*(row["answer"] for row in survey_rows), "The café’s bus stop isn’t lit", "My cafe's bus is late"]
    page = show(argora.summarize(texts, key_points=["Buses are late", "There are too many potholes"]))
    for typed in ("cafe's", "CAFÉ’S"):
        page.fill("#search", typed)
        assert sorted(page.locator("#results blockquote").all_inner_texts()) == sorted(texts[-2:])
        assert page.locator("#results li").first.bounding_box()["y"] < 400
        assert page.evaluate("CSS.highlights.get('found').size") == 2
    expect(page.locator(".point", has_text="too many potholes")).to_be_hidden()


def test_an_opened_list_is_printed_whole(show, survey):
    page = show(survey)
    page.locator("#unmatched summary").click()
    quotes = page.locator("#unmatched .quotes li")
    expect(quotes.locator("visible=true")).to_have_count(8)
    page.emulate_media(media="print")
    assert quotes.locator("visible=true").count() == quotes.count() > 8


def test_a_group_tables_labels_stay_on_a_phone(show, survey):
    page = show(survey, viewport={"width": 360, "height": 700})
    assert page.locator(".scroll").evaluate("element => (element.scrollLeft = 500, element.scrollLeft)") > 0
    assert page.locator(".groups tbody th").first.bounding_box()["x"] >= 0


def test_a_small_audit_shows_its_size_and_both_figures_and_no_note_for_the_analyst(show, survey, accessible):
    sample = Sample(Tally(survey.responses))
    labels = {point.id: dict.fromkeys(sample.drawn(30, survey.key_points), False) for point in survey.key_points}
    audited = recounted(survey, sample.applied(survey.responses, labels))
    page = show(audited.for_publishing(redact=True, find_names=False))
    figure = page.locator(".figure").first.inner_text()
    assert (
        figure.startswith("<") and "0 of 30 in sample" in figure and f"model: {survey.key_points[0].people}" in figure
    )
    assert "sample of 30 people" in page.inner_text("header") and "masked" not in page.inner_text("header")
    assert "before you publish" not in page.inner_text("body")
    page.evaluate("document.querySelectorAll('details').forEach(element => element.open = true)")
    accessible(page)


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
    expect(page.locator(".typical:visible")).to_have_count(3)
    page.locator(".all > summary").first.click()
    expect(page.locator(".quotes li").first).to_be_visible()


def test_the_report_opens_with_its_themes_on_one_screen(show, survey):
    page, themes = show(survey, viewport={"width": 1280, "height": 900}), survey.to_frame().query("kind == 'theme'")
    rows = page.locator(".point.theme > summary")
    assert rows.count() == len(themes) and rows.last.bounding_box()["y"] < 900
    leading = next(point for point in survey.key_points if point.parent == themes["id"].iloc[0])
    assert leading.text in rows.first.inner_text() and "% negative" in rows.first.inner_text()


def test_users_text_stays_text_on_every_page(show):
    summary = argora.summarize(
        HOSTILE, topic=HOSTILE[1], key_points=HOSTILE[:1], groups={HOSTILE[0]: HOSTILE}, ids=HOSTILE
    )
    for result in (summary, argora.explain(HOSTILE[0], HOSTILE[1]), argora.word_table(summary, "k1")):
        page = show(result)
        assert page.title() != "run"
        assert page.locator("img").count() == 0
        assert HOSTILE[0] in page.locator("body").text_content()


def test_a_polis_report_ranks_comments_by_their_votes(show, command, tmp_path):
    rows = [
        ("Fix the roads", 1, 90, 10),
        ("Plant more trees", 1, 10, 0),
        ("Ban cars downtown", 1, 52, 48),
        ("Close the library", 1, 5, 60),
        ("Build a zoo", 1, 3, 0),
        ("Buy my product", -1, 99, 0),
    ]
    lines = [f"{n},{n},{agrees},{disagrees},{kept},{text}" for n, (text, kept, agrees, disagrees) in enumerate(rows)]
    header = "comment-id,author-id,agrees,disagrees,moderated,comment-body"
    (tmp_path / "comments.csv").write_text("\n".join([header, *lines]))
    command("summarize", tmp_path / "comments.csv", "--out", tmp_path / "run")
    page = show((tmp_path / "run/report.html").read_text(encoding="utf-8"))
    assert page.locator("#votes h3, .voted > :first-child").all_inner_texts() == [
        *("Most agreed", "Fix the roads", "Plant more trees"),
        *("Most divided", "Ban cars downtown"),
        *("Most rejected", "Close the library"),
    ]
    assert page.locator(".voted .figure").first.inner_text() == "90% 90 of 100"
