"""Draw the pictures in the docs from real runs.

python recipes/draw_figures.py PUBLIC_DATA
"""

import shutil
import sys
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

import argora

ROOT = Path(__file__).parent.parent


def main(public: Path) -> None:
    survey = pd.read_csv(ROOT / "examples/town-survey.csv", keep_default_na=False)
    report = argora.summarize(
        survey["answer"], topic="What one thing would make the town better?", groups={"age": survey["age"]}
    )
    test = pd.read_csv(public / "argkp2021/arguments_test.csv")
    run = argora.summarize(
        test["argument"],
        ids=test["arg_id"],
        topic=test["topic"],
        stances=test["stance"],
        key_points=public / "argkp2021/key_points_test.csv",
    )
    results = {
        "report": report,
        "us-economy": argora.explain("arg_2_156", "kp_2_11", run=run, method="shapley"),
        "vaccination": argora.word_table(run, "kp_0_0", method="shapley", passages=30),
    }
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, result in results.items():
            page.set_viewport_size(
                {"width": 1040 if result is report else 620, "height": 860 if result is report else 400}
            )
            page.set_content(result.to_html())
            if result is report:
                page.locator("details.theme > summary").nth(4).click()
                page.evaluate("scrollTo(0, 0)")
            page.screenshot(path=ROOT / f"docs/images/{name}.png", full_page=result is not report)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
