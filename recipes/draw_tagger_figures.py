"""Draw the taggers' pictures in the docs from the page that `argora inspect` wrote for a search on the judgments.

python recipes/draw_tagger_figures.py PAGE
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

IMAGES = Path(__file__).parent.parent / "docs/images"


def main(path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 420})
        page.goto(path.resolve().as_uri())
        page.locator("table.trials").screenshot(path=IMAGES / "search.png")
        page.get_by_label("Word + tanh").check()
        passage = page.locator(".document:visible p:has(.c1):has(.c2)").first
        passage.evaluate("passage => scrollTo(0, passage.offsetTop - 75)")
        page.screenshot(path=IMAGES / "attention.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
