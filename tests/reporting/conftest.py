import shutil

import pytest
from playwright.sync_api import sync_playwright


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
