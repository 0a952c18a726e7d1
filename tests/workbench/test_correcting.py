"""Correcting mined documents, through a real server and a real browser."""

import io
import json
import shlex
import shutil
import sqlite3
import time
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect

import argora
from argora._cli import app
from argora._inputs.corpora.reader import read_corpus

LETTER = (
    "Dear council 😀𝒜,\r\n\r\n"
    "😀😀 We say that the bridge must close, because its deck has cracked.\r\nso the engineers found.\r\n\r\n"
    "Traders reply that <b>trade</b> would fall. Nobody has counted the shoppers.\r\n\r\n"
    "The ferry should run again, since the pier is sound.\r\n"
)
CLOSE, CRACKED = "the bridge must close", "its deck has cracked"
FALL, COUNTED = "<b>trade</b> would fall", "Nobody has counted the shoppers"
FERRY, PIER = "The ferry should run again", "the pier is sound"
MARKED = {CLOSE: "claim", CRACKED: "premise", FALL: "claim", FERRY: "claim", PIER: "premise"}
LINKS = [(2, 1, "support"), (3, 1, "attack"), (5, 4, "support")]


def at(words, text=LETTER):
    return {"start": text.index(words), "end": text.index(words) + len(words)}


def record(id_="letter", text=LETTER, spans=None, links=LINKS):
    """What `argora mine` would write, so that no test depends on what the bundled tagger finds."""
    spans = [{**at(words), "type": type_} for words, type_ in MARKED.items()] if spans is None else spans
    fixed = {"score": 0.9, "text": "", "words": [], "attributes": {"guessed": "yes"}}
    components = [{"id": f"T{n}", **span, **fixed} for n, span in enumerate(spans, start=1)]
    relations = [{"source": f"T{a}", "target": f"T{b}", "type": kind, "score": 0.9} for a, b, kind in links]
    return {"id": id_, "text": text, "components": components, "relations": relations, "excluded": None}


def mined_folder(folder, *records):
    about = {"format": 1, "model": "old", "model_digest": folder.name, "version": "0", "warnings": []}
    folder.mkdir()
    (folder / "mining.json").write_text(json.dumps({**about, "documents": len(records)}))
    (folder / "arguments.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records))
    return folder


def upload_folder(server, folder):
    where = {"folder": folder.name}
    for file in folder.iterdir():
        sent = server.call("POST", "/api/uploads", params={"name": file.name, **where}, content=file.read_bytes())
        where = {"into": sent["upload"]}
    return server.finished(server.call("POST", "/api/corrections", json={"upload": where["into"]}))


class Corrections:
    def __init__(self, server, name):
        self.server, self.name, self.path = server, name, f"/api/corrections/{name}"

    def get(self, path="", status=200, **params):
        return self.server.call("GET", self.path + path, status, params=params)

    def post(self, path, status=200, **body):
        return self.server.call("POST", self.path + path, status, json={"revision": self.get()["revision"], **body})

    def edit(self, kind, status=200, document=0, **fields):
        return self.post(f"/documents/{document}/edits", status, edit={"kind": kind, **fields})

    def marks(self, document=0):
        """By their words, with the words of what they link to."""
        found = self.get(f"/documents/{document}")
        words = {id_: found["text"][mark["start"] : mark["end"]] for id_, mark in found["components"].items()}
        return {words[id_]: {**mark, "target": words.get(mark["target"])} for id_, mark in found["components"].items()}

    def export(self, folder, **params):
        content = self.server.http.get(f"{self.path}/brat.zip", params=params).raise_for_status().content
        zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
        return read_corpus([folder]).documents


@pytest.fixture
def begin(server, tmp_path):
    def open_mined(*records):
        job = upload_folder(server, mined_folder(tmp_path / tmp_path.name, *records))
        assert job["state"] == "done", job
        return Corrections(server, job["project"])

    return open_mined


@pytest.fixture
def letter(begin):
    return begin(record())


@pytest.fixture
def visit(visit):
    return lambda path: visit(f"/documents{path}")


def idle(page):
    page.locator("body:not(.busy)").wait_for(timeout=60_000)


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)
        idle(page)


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    idle(page)


def drag_over(page, words):
    """From within the first letter to within the last."""
    find = """(words) => {
        const walker = document.createTreeWalker(document.querySelector("#text"), NodeFilter.SHOW_TEXT);
        while (!walker.nextNode().data.includes(words));
        const [range, node] = [new Range(), walker.currentNode];
        range.setStart(node, node.data.indexOf(words));
        range.setEnd(node, node.data.indexOf(words) + words.length);
        return [...range.getClientRects()].map((box) => [box.left + 1, box.right - 1, box.top + box.height / 2]);
    }"""
    boxes = page.evaluate(find, words)
    page.mouse.move(boxes[0][0], boxes[0][2])
    page.mouse.down()
    page.mouse.move(boxes[-1][1], boxes[-1][2], steps=3)
    page.mouse.up()
    idle(page)


def test_edits_that_break_a_rule_are_refused_and_change_nothing(letter):
    before = letter.marks()
    for reason, kind, fields in [
        ("overlaps", "add", {**at("close, because"), "type": "claim"}),
        ("overlaps", "move", {**at("close, because its"), "component": "T1"}),
        ("one paragraph", "add", {**at("found.\r\n\r\nTraders"), "type": "claim"}),
        ("another paragraph", "move", {**at(COUNTED), "component": "T1"}),
        ("at least one word", "add", {**at("\r\n\r\n"), "type": "claim"}),
        ("no stretch", "add", {"start": 5, "end": 10**6, "type": "claim"}),
        ("no type", "label", {"component": "T1", "type": "hunch"}),
        ("cannot be the main", "label", {"component": "T2", "main": True}),
        ("itself", "link", {"component": "T1", "target": "T1", "type": "support"}),
        ("circle", "link", {"component": "T1", "target": "T2", "type": "support"}),
        ("no component", "delete", {"component": "T99"}),
        ("no paragraph", "check", {"paragraph": -1}),
    ]:
        assert reason in letter.edit(kind, 400, **fields)["error"]
    assert letter.edit("label", component="T1", type="claim")["description"] == "Nothing was changed"
    assert (letter.marks(), letter.get()["revision"]) == (before, 1)
    assert "no document" in letter.get("/documents/7", 404)["error"]
    assert "nothing to train on" in letter.get("/brat.zip", 400)["error"]


def test_deleting_takes_the_links_along_and_undo_survives_a_restart(start, tmp_path):
    mined, projects = mined_folder(tmp_path / "mined", record()), tmp_path / "projects"
    first = Corrections(start("", mined, "--projects", projects).server, "mined")
    before = first.marks()
    first.edit("delete", component="T1")
    assert [mark["target"] for mark in first.marks().values()] == [None, None, None, FERRY]
    first.server.process.kill()

    (projects / "mined-damaged.corrections").write_bytes(b"not a database" * 100)
    again = Corrections(start("", mined, "--projects", projects).server, "mined")
    assert sorted(again.server.call("GET", "/api/corrections")) == ["mined", "mined-damaged"]
    assert "Cannot use" in Corrections(again.server, "mined-damaged").get(status=400)["error"]
    assert again.server.call("DELETE", "/api/corrections/mined-damaged") == ["mined"]
    assert again.post("/history/undo")["description"] == f"Undid: Deleted the claim “{CLOSE}”"
    assert again.marks() == before
    again.post("/history/redo")
    assert CLOSE not in again.marks()
    assert (projects / "mined.corrections").stat().st_mode & 0o077 == 0


def test_a_file_of_format_1_opens_and_a_later_one_is_refused(server, projects_folder, root):
    path = shutil.copy(root / "tests/fixtures/letter-format-1.corrections", projects_folder / "old.corrections")
    old = Corrections(server, "old")
    assert old.get("/documents/0")["states"] == {"1": "checked", "2": "edited"}
    assert (old.marks()[FALL]["actor"], old.marks()[FALL]["rejected"]) == ("the traders", True)
    assert old.marks()[COUNTED]["target"] == FALL
    old.post("/history/undo")
    assert old.marks()[COUNTED]["target"] is None

    with closing(sqlite3.connect(shutil.copy(path, projects_folder / "new.corrections"))) as db, db:
        db.execute("UPDATE facts SET value = '{\"format\": 2}' WHERE kind = 'about'")
    assert "Upgrade argora" in Corrections(server, "new").get("/documents/0", 400)["error"]


@pytest.mark.parametrize(
    ("fault", "broken"),
    [
        ("circle", record(links=[(1, 2, "support"), (2, 1, "support")])),
        ("two outgoing", record(links=[(2, 1, "support"), (2, 3, "attack")])),
        ("overlap", record(spans=[{**at(CLOSE), "type": "claim"}] * 2, links=[])),
        ("no text", record(text=" \n", spans=[], links=[])),
    ],
)
def test_a_mined_folder_that_breaks_a_rule_is_refused(server, tmp_path, fault, broken):
    assert fault in upload_folder(server, mined_folder(tmp_path / "broken", broken))["error"]
    assert "broken" not in server.call("GET", "/api/corrections")


def test_only_checked_paragraphs_are_exported_as_labels(letter, tmp_path):
    letter.edit("label", component="T3", actor=" the\ntraders ", rejected=True)
    letter.edit("check", paragraph=2)
    letter.edit("check", paragraph=3)
    traders, ferry = letter.export(tmp_path / "checked")
    assert [(traders.text[s.start : s.end], s.attributes) for s in traders.spans] == [
        (FALL, {"actor": "the_traders", "rejected": None})
    ]
    assert (traders.relations, len(ferry.relations)) == ((), 1)
    assert "1 link to unchecked" in letter.server.http.get(f"/documents/{letter.name}/export").text

    letter.edit("check", paragraph=1)
    joined, _ = letter.export(tmp_path / "joined")
    assert [joined.text[span.start : span.end] for span in joined.spans] == [CLOSE, CRACKED, FALL]
    assert [(link.label, link.target) for link in joined.relations] == [("Support", "T1"), ("Attack", "T1")]
    assert "Dear council" not in joined.text

    (draft,) = letter.export(tmp_path / "draft", unchecked=True)
    assert "-draft-" in draft.id
    assert [LETTER[span.start : span.end] for span in draft.spans] == list(MARKED)


def test_four_documents_are_exported_as_one_file_each(begin, tmp_path):
    opened = begin(*(record(f"letter {n}", f"{LETTER.rstrip()} Signed, {n}.") for n in range(4)))
    for document in range(4):
        for paragraph in (1, 3):
            opened.edit("check", document=document, paragraph=paragraph)
    exported = [[one.text[s.start : s.end] for s in one.spans] for one in opened.export(tmp_path / "checked")]
    assert exported == [[CLOSE, CRACKED, FERRY, PIER]] * 4


def test_the_next_passage_is_what_suggest_ranks_first(begin, submissions, tmp_path):
    files = sorted(submissions.glob("*.txt"))[:2]
    opened = begin(*(record(file.stem, file.read_text(encoding="utf-8"), [], []) for file in files))
    app(["suggest", *map(str, files), "--out", str(tmp_path / "round"), "--quiet"], standalone_mode=False)
    wanted = [one["text"].split() for one in json.loads((tmp_path / "round/suggestions.json").read_text())["passages"]]

    def words_of(passage):
        document = opened.get(f"/documents/{passage['document']}")
        return document["text"][slice(*document["paragraphs"][passage["paragraph"]])].split()

    assert opened.get("/next") == {"is_ranked": False, "passage": None}
    assert opened.server.finished(opened.server.call("POST", f"{opened.path}/ranking"))["state"] == "done"
    first = opened.get("/next")["passage"]
    assert words_of(first) == wanted[0]
    assert words_of(opened.get("/next", after=2)["passage"]) == wanted[2]
    opened.edit("check", document=first["document"], paragraph=first["paragraph"])
    assert words_of(opened.get("/next")["passage"]) == wanted[1]


def test_mining_again_keeps_what_a_person_touched(begin):
    text = f"{LETTER}\r\nThe library should open on Sundays, because many people work all week.\r\n"
    opened = begin(record(text=text))
    opened.edit("label", component="T3", actor="the traders")
    before = opened.marks()
    assert opened.server.finished(opened.post("/mining"))["state"] == "done"
    after = opened.marks()
    assert (after[FALL], after[CLOSE]) == (before[FALL], before[CLOSE])
    assert COUNTED not in after
    fresh = [one.text for one in argora.mine(text).components if one.start >= text.index(FERRY)]
    assert any("library" in words for words in fresh)
    assert [words for words, mark in after.items() if mark["start"] >= text.index(FERRY)] == fresh
    opened.post("/history/undo")
    assert (opened.marks(), opened.get()["model"]) == (before, "old")


def test_a_long_document_is_shown_a_part_at_a_time(begin):
    sentence, n = "The bridge must close. ", 5000
    text = f"{sentence}\n\n" * n + sentence * 1000
    starts = range(0, n * (len(sentence) + 2), len(sentence) + 2)
    spans = [{"start": start, "end": start + 21, "type": "claim"} for start in starts]
    opened = begin(record(text=text, spans=spans, links=[]))
    assert max(end - start for start, end in opened.get("/documents/0")["paragraphs"]) < 4000
    began = time.monotonic()
    opened.edit("label", component="T4321", actor="the mayor")
    page = opened.server.http.get(f"/documents/{opened.name}/0", params={"number": 4321}).text
    assert time.monotonic() - began < 5
    assert ("4321 claim · the mayor" in page, page.count("<mark ")) == (True, 40)


def test_correcting_by_keyboard_alone(accessible, letter, visit):
    page = visit(f"/{letter.name}/0")
    keys(page, "j", "j", "a")
    expect(page.locator(".selected")).to_have_text("Traders reply that")
    keys(page, "ArrowDown", "ArrowRight", "Shift+ArrowLeft")
    expect(page.locator(".selected")).to_have_text("has counted the")
    accessible(page)
    keys(page, "c", "m", "e", "ArrowLeft", "Shift+ArrowRight", "Enter", "w")
    page.keyboard.type("<i>the mayor</i>")
    keys(page, "Enter", "s", "ArrowLeft")
    accessible(page)
    keys(page, "Enter", "f", "r")
    wanted = {"type": "claim", "actor": "<i>the mayor</i>", "main": True, "rejected": True, "link": "attack"}
    assert letter.marks()[COUNTED] == {**at(COUNTED), **wanted, "target": FALL, "attributes": {}}
    expect(page.locator("#screen i, #text b")).to_have_count(0)
    accessible(page)

    keys(page, "p", "x", "y")
    assert [letter.marks()[COUNTED][name] for name in ("type", "main", "target")] == ["premise", False, None]
    assert letter.get("/documents/0")["states"] == {"2": "checked"}
    keys(page, "g", "1", "Enter", "t", "ArrowRight")
    expect(page.locator("#panel .warning")).to_contain_text("circle")
    keys(page, "Enter", "Escape", "Delete", "j", "j", "u")
    expect(page.locator(".current")).to_contain_text(CLOSE)
    assert letter.marks()[CRACKED]["target"] == CLOSE
    keys(page, "Shift+U")
    assert CLOSE not in letter.marks()

    page.get_by_label("Use the keys").uncheck()
    keys(page, "u")
    assert CLOSE not in letter.marks()


def test_correcting_by_mouse_in_two_tabs(letter, visit):
    page, stale = visit(f"/{letter.name}/0"), visit(f"/{letter.name}/0")
    page.bring_to_front()
    drag_over(page, "he engineers foun")
    click(page, "Add premise")
    click(page, "Supports…")
    page.locator("mark", has_text=CRACKED).click()
    idle(page)
    drag_over(page, "bridge must")
    click(page, "Make this claim 1")
    marks = letter.marks()
    assert (marks["the engineers found"]["target"], marks[CRACKED]["target"]) == (CRACKED, "bridge must")

    stale.bring_to_front()
    click(stale, "Mark as checked")
    expect(stale.locator("#fault")).to_contain_text("another tab")
    expect(stale.locator("mark", has_text="the engineers found")).to_be_visible()
    assert letter.get("/documents/0")["states"] == {"1": "edited"}


def test_from_documents_to_the_next_passage(accessible, visit, server, submissions, tmp_path):
    folder = tmp_path / "Stellungnahmen für uns"
    folder.mkdir()
    for name in ("bakery.txt", "college.txt"):
        shutil.copy(submissions / name, folder)
    (folder / "logo.png").write_bytes(b"\x89PNG")
    page = visit("")
    page.locator("#folder").set_input_files(folder)
    expect(page.locator(".shelf a")).to_have_text(["bakery", "college"], timeout=60_000)
    idle(page)
    accessible(page)
    keys(page, "n")
    first = page.locator("#here").text_content()
    keys(page, "y", "n")
    assert page.locator("#here").text_content() != first

    page.get_by_role("link", name="Export and train").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the checked paragraphs").click()
    assert download.value.suggested_filename == "Stellungnahmen-für-uns-checked-2.zip"
    with zipfile.ZipFile(download.value.path()) as archive:
        assert [archive.read(n).decode().strip() for n in archive.namelist() if n.endswith(".txt")] == [first.strip()]
    accessible(page)

    page.get_by_role("link", name="All corrections").click()
    page.wait_for_url("**/documents")
    accessible(page)
    for answer, is_left in (("Keep it", True), ("Delete for good", False)):
        page.get_by_role("button", name="Delete Stellungnahmen-für-uns").click()
        click(page, answer)
        assert ("Stellungnahmen-für-uns" in server.call("GET", "/api/corrections")) == is_left


def test_mining_an_upload_can_be_cancelled(visit, server, submissions):
    text = "\n\n".join(f"{n}. {(submissions / 'bakery.txt').read_text(encoding='utf-8')}" for n in range(80))
    page = visit("")
    with page.expect_request("**/api/jobs/*"):
        page.locator("#files").set_input_files({"name": "long.txt", "mimeType": "text/plain", "buffer": text.encode()})
    click(page, "Cancel")
    expect(page.locator("#said")).to_contain_text("Cancelled")
    assert "long" not in server.call("GET", "/api/corrections")


def test_the_commands_on_the_page_train_a_tagger_on_the_export(letter, visit, start, tmp_path, monkeypatch):
    for paragraph in (1, 2, 3):
        letter.edit("check", paragraph=paragraph)
    _, train, serve = map(shlex.split, visit(f"/{letter.name}/export").locator("#commands").inner_text().splitlines())
    checked = {document.digest for document in letter.export(tmp_path)}
    monkeypatch.chdir(tmp_path)
    app([*train[1:], "--epochs", "1", "--quiet"], standalone_mode=False)
    seen = json.loads((tmp_path / train[-1] / "tagger.json").read_text())["seen"]
    assert checked <= {digest for digests in seen.values() for digest in digests}

    again = Corrections(start("", *serve[2:]).server, letter.name)
    assert again.server.finished(again.post("/mining"))["state"] == "done"
    assert (again.get()["model"], list(again.marks())) == (train[-1], list(MARKED))
