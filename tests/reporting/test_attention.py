import pytest
from playwright.sync_api import expect

TEXT = "We conclude that the ban must end because traffic has doubled.\n<script>alert(1)</script> {{ 7*7 }}\n"


@pytest.fixture(scope="module")
def html(root, tagger_folder, command, tmp_path_factory):
    """Two models on a text whose premise was left unmarked."""
    folder = tmp_path_factory.mktemp("inspected")
    (folder / "a&b.txt").write_text(TEXT)
    (folder / "a&b.ann").write_text("T1\tClaim 17 33\tthe ban must end\n")
    models = ["--model", tagger_folder, "--model", root / "tests/fixtures/tagger-format-1"]
    command("inspect", folder, *models, "--out", folder / "page.html")
    return (folder / "page.html").read_text(encoding="utf-8")


def test_labels_have_their_colours_and_errors_are_underlined(show, html):
    text = show(html).locator(".document:visible")
    assert text.locator("p").all_inner_texts() == TEXT.splitlines()
    assert text.locator("p").first.locator("u").all_inner_texts() == ["traffic", "has", "doubled"]
    colours = {
        word: text.get_by_text(word, exact=True).evaluate("e => getComputedStyle(e).backgroundColor.match(/\\d+/g)")
        for word in ("ban", "traffic", "We")
    }
    (red, _, little_blue), (little_red, _, blue), grey = ([int(part) for part in c[:3]] for c in colours.values())
    assert red > 2 * little_blue
    assert blue > 2 * little_red
    assert max(grey) - min(grey) < 25


def test_more_attention_is_darker(show, html):
    words = show(html).locator(".document:visible .t")
    shades = sorted(words.evaluate_all("all => all.map(e => [parseFloat(e.title), +e.className.at(-1)])"))
    assert [shade for _, shade in shades] == sorted(shade for _, shade in shades)
    assert (shades[0][1], shades[-1][1]) == (0, 5)


def test_the_keyboard_switches_models_and_the_page_fits_a_phone(show, html):
    page = show(html, viewport={"width": 360, "height": 700})
    expect(page.locator("#view-2")).to_be_hidden()
    page.get_by_role("radio").first.focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#view-1")).to_be_hidden()
    expect(page.locator("#view-2 .cloud")).to_be_visible()
    assert page.locator(".histograms h3").all_inner_texts() == ["Sigmoid", "Tanh"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
