import openpyxl
import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def settled(page):
    expect(page.locator("body.busy")).to_have_count(0)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()
    settled(page)


def go_to(page, screen):
    """A key that is pressed before the page has loaded does nothing."""
    page.get_by_role("link", name=screen, exact=True).click()
    page.wait_for_url(f"**/{screen.lower().split()[-1]}")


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
    expect(page.locator("[name=texts][value=answer]")).to_be_checked()
    page.locator("[name=groups][value=age]").check()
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

    go_to(page, "Code and audit")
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


POINTS = ["Buses are unreliable", "Rents are too high", "There are too many potholes"]


@pytest.fixture
def project(server, survey_file):
    return server.begin(survey_file.read_bytes(), POINTS, groups=["age"], wave="area")


def test_skipped_cards_stay_away_and_undo_brings_the_last_one_back(visit, project):
    project.edit("configure", redacted=True)
    page, seen = visit(f"/projects/{project.name}/review"), []
    key(page, "u")
    for letter in "ssyyysy":
        seen.append(page.locator(".card").locator("h2, blockquote").all_inner_texts())
        key(page, letter)
    assert all(seen.count(card) == 1 for card in seen)
    for _ in range(2):
        key(page, "u")
    assert page.locator(".card").locator("h2, blockquote").all_inner_texts() == seen[-2]
    assert project.get()["settings"]["redacted"] and "3 decisions" in page.inner_text("main")


def test_a_job_outlasts_a_reload_and_escape_and_its_cancel_is_true(visit, server, tmp_path):
    before, page = server.call("GET", "/api/projects"), visit()
    (tmp_path / "many.txt").write_text("\n".join(f"Bus number {n} is late on most days." for n in range(20_000)))
    page.locator("[data-upload=answers]").set_input_files(tmp_path / "many.txt")
    page.get_by_role("button", name="Find the key points").click()
    expect(page.locator("#cancel")).to_be_visible()
    page.reload()
    expect(page.locator("#cancel")).to_be_visible()
    for _ in range(3):
        page.keyboard.press("Escape")
    page.locator("#cancel").click()
    expect(page.locator("#said")).to_contain_text("Nothing was changed")
    assert server.call("GET", "/api/jobs") == [] and server.call("GET", "/api/projects") == before


def test_emptying_the_last_page_shows_the_one_before(visit, server):
    project = server.begin("answer\n" + "\n".join(f"Bus {n} is always late" for n in range(21)), ["Buses are late"])
    page = visit(f"/projects/{project.name}?key_point=k1")
    press(page, "Next")
    press(page, "Reject")
    expect(page.locator(".quotes blockquote")).to_have_count(project.points()["k1"]["people"])
    assert page.locator(".quotes blockquote").count() > 10


def test_a_wording_survives_a_conflict_and_a_merge_shows_the_merged_point(visit, project):
    page = visit(f"/projects/{project.name}?key_point=k1")
    press(page, "Reword")
    page.locator("dialog[open] [name=text]").fill("The buses are late")
    project.edit("configure", title="From another tab")
    press(page, "Save")
    expect(page.locator("dialog[open]")).to_contain_text("another tab")
    press(page, "Save")
    assert project.points()["k1"]["text"] == "The buses are late"
    press(page, "Merge")
    page.locator("dialog[open] select").select_option("k3")
    press(page, "Merge")
    expect(page.locator("#side > h2")).to_have_text(POINTS[2])


def test_typing_goes_on_while_a_setting_is_saved(visit, project):
    page = visit(f"/projects/{project.name}/export")
    page.locator("#min-group").fill("5")
    key(page, "Tab")
    page.keyboard.type("0.5")
    expect(page.locator("#strictness")).to_have_value("0.5")
    key(page, "Enter")
    assert [project.get()["settings"][name] for name in ("min_group", "strictness")] == [5, 0.5]


def test_coding_by_keyboard_with_many_codes_keeps_ticks(visit, server, survey_file):
    project = server.begin(survey_file.read_bytes(), [f"Route {n} is slow" for n in range(10, 50)])
    page, names = visit(f"/projects/{project.name}/audit"), {p["text"]: id_ for id_, p in project.points().items()}
    for letter in page.locator(".ticks kbd").last.inner_text().lower():
        key(page, letter)
    key(page, "/")
    page.keyboard.type("route 23")
    for name in ("Enter", "Enter", "2", "ArrowLeft"):
        key(page, name)
    ticked = page.locator(".ticks label:has(:checked) bdi")
    expect(ticked).to_have_text(["Route 23 is slow", "Route 49 is slow"])
    assert project.get("/audit", number=1)["earlier"][names["Route 49 is slow"]]
    key(page, "ArrowRight")
    expect(ticked).to_have_text(["Route 11 is slow"])
    key(page, "u")
    expect(ticked).to_have_count(2)


def test_projects_are_told_apart_managed_and_not_blocked_by_a_damaged_one(visit, survey, projects_folder, tmp_path):
    (projects_folder / "results.argora").write_text("damaged")
    survey.save(tmp_path / "results")
    page = visit()
    page.locator("[data-upload=run]").set_input_files(tmp_path / "results")
    expect(page.locator("#point-k1")).to_be_visible()
    page = visit()
    first = page.locator(".shelf li").first
    expect(first).to_contain_text(f"{survey.totals['people']} people")
    first.get_by_role("button", name="Rename").click()
    page.locator("dialog[open] [name=title]").fill("Town <b>2024</b>")
    page.locator("dialog[open] .primary").click()
    expect(first.locator("a")).to_have_text("Town <b>2024</b>")
    first.get_by_role("button", name="Duplicate").click()
    expect(first.locator("a")).to_have_text("Town <b>2024</b> (copy)")
    page.locator(".shelf li", has_text="Cannot use").get_by_role("button", name="Delete").click()
    press(page, "Delete for good")
    assert sorted(path.stem for path in projects_folder.glob("results*")) == ["results-2", "results-2-2"]


def test_a_folder_of_documents_becomes_a_project(visit, submissions):
    page = visit()
    page.locator("[data-upload=folder]").set_input_files(submissions)
    expect(page.locator("h1")).to_contain_text("6 documents")
    page.locator("[name=units]").select_option("claims")
    press(page, "Find the key points")
    expect(page.locator("main")).to_contain_text("6 people answered")


def test_every_screen_passes_axe(visit, project, accessible):
    for _ in range(30):
        project.edit("audit", person=project.get("/audit")["person"], key_points=["k1"])
    project.server.finished(project.post("/discovery", offer=True))
    project.edit("configure", redacted=True, find_names=False)
    columns = f"/columns?upload={project.server.upload('a.csv', 'id,answer' + chr(10) + '1,The bus is late')}"
    own = ("", "?key_point=k1", "/more", "/review", "/audit", "/compare", "/export", "/names", "/history")
    for path in ("/", columns, *(f"/projects/{project.name}{screen}" for screen in own)):
        accessible(page := visit(path))
        assert page.locator("h1").inner_text() != "That did not work"
