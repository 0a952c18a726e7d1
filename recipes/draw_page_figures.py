"""Draw the pictures of a brief and the workbench in docs/images, from the made-up examples.

python recipes/draw_page_figures.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import argora

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs/images"


def draw_map(page: Page) -> None:
    page.set_content(argora.mine(ROOT / "examples/appeal.txt").to_html())
    page.locator(".brief").screenshot(path=IMAGES / "arguments.png")


def draw_workbench(page: Page, folder: str) -> None:
    command = [Path(sys.executable).with_name("argora"), "serve", "--no-browser", "--port", "0", "--projects", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().split()[-1])
            page.locator("[data-upload=answers]").set_input_files(ROOT / "examples/town-survey.csv")
            page.locator("[name=topic]").fill("What one thing would make the town better?")
            page.get_by_role("button", name="Find the key points").click()
            page.locator(".row").first.click()
            page.wait_for_selector("#do-reword")
            page.screenshot(path=IMAGES / "workbench.png", clip={"x": 0, "y": 0, "width": 1280, "height": 640})
        finally:
            server.terminate()


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as projects:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        draw_map(browser.new_page(viewport={"width": 1280, "height": 900}))
        draw_workbench(browser.new_page(viewport={"width": 1280, "height": 640}), projects)
