import csv
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from hypothesis import settings
from playwright.sync_api import sync_playwright

import argora
from argora._cli import app

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """So that no test finds what another day's run has left."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARGORA_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("The public datasets are not at ../shared/data.")
    return folder


@pytest.fixture(scope="session")
def cases():
    folder = ROOT.parent / "shared" / "cases" / "inputs"
    if not folder.is_dir():
        pytest.skip("The cases are not at ../shared/cases.")
    return folder


@pytest.fixture
def summarized(tmp_path):
    """Run `argora summarize` in this process, which is quicker, and open its result."""

    def run(*arguments, out=tmp_path / "out"):
        app(["summarize", *map(str, arguments), "--out", str(out), "--quiet"], standalone_mode=False)
        return argora.Summary.load(out)

    return run


@pytest.fixture(scope="session")
def survey_file():
    return ROOT / "examples" / "town-survey.csv"


@pytest.fixture(scope="session")
def survey_rows(survey_file):
    with survey_file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


@pytest.fixture(scope="session")
def survey(survey_rows):
    columns = {name: [row[name] for row in survey_rows] for name in survey_rows[0]}
    return argora.summarize(columns["answer"], ids=columns["id"], groups={"age": columns["age"]})


@pytest.fixture(scope="session")
def command():
    """Run the installed command, check its exit status, and return the finished process."""

    def run(*arguments, status=0, stdin=None, **environment):
        done = subprocess.run(
            [Path(sys.executable).with_name("argora"), *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            input=stdin,
            env={**os.environ, **environment},
            check=False,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


CLAIMS = ["the town needs a new bridge", "the fine was unlawful", "schools should open later", "the ban must end"]
PREMISES = ["traffic has doubled", "no notice was given", "children sleep badly", "trade fell by 12 percent"]
FILLERS = ["The hearing took place on 3 May.", "Minutes were circulated to members.", "A recess followed at noon."]


@pytest.fixture(scope="session")
def brat_corpus(tmp_path_factory):
    """Ten made-up documents, in which "conclude that" opens a claim and "because" a premise."""
    folder, rng = tmp_path_factory.mktemp("corpus"), random.Random(0)
    for number in range(10):
        text, lines = f"Record {number}\n", []
        for _ in range(6):
            for opening, label, choices in (("We conclude that ", "Claim", CLAIMS), (" because ", "Premise", PREMISES)):
                text, marked = text + opening, rng.choice(choices)
                lines.append(f"T{len(lines) + 1}\t{label} {len(text)} {len(text) + len(marked)}\t{marked}\n")
                text += marked
            text += f".{rng.choice([' ', chr(10)])}{rng.choice(FILLERS)}\n"
        (folder / f"record-{number}.txt").write_text(text, encoding="utf-8")
        (folder / f"record-{number}.ann").write_text("".join(lines), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def tagger_folder(brat_corpus, command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger") / "model"
    command("train", "tagger", brat_corpus, "--out", folder, "--lstm-units", 16, "--batch-size", 8, "--epochs", 12)
    return folder


@pytest.fixture(scope="session")
def letter_file():
    return ROOT / "examples" / "letter.md"


@pytest.fixture(scope="session")
def submissions():
    return ROOT / "examples" / "submissions"


@pytest.fixture(scope="session")
def claim_summary(submissions):
    return argora.summarize(submissions, units="claims")


@pytest.fixture(scope="module")
def browser():
    system = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=system)


@pytest.fixture(scope="session")
def accessible():
    """Check a page by axe-core's rules for WCAG 2.2 AA."""
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}

    def check(page):
        found = Axe().run(page, options=rules).response["violations"]
        assert [(fault["id"], fault["nodes"][0]["html"], fault["nodes"][0]["failureSummary"]) for fault in found] == []

    return check


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's page from a file. It must raise no error and fetch nothing."""
    faults, pages = [], []

    def open_page(result, **options):
        (tmp_path / "page.html").write_text(result if isinstance(result, str) else result.to_html(), encoding="utf-8")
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
