import re
import runpy
import shlex
import shutil

import openpyxl
import pytest

import argora

PAGES = ("README.md", "docs/*.md", "src/argora/_models/bundled/**/*.md")


def test_the_reference_is_fresh(root):
    written = runpy.run_path(str(root / "recipes/write_reference.py"))["page"]()
    assert (root / "docs/reference.md").read_text(encoding="utf-8") == written, "Run recipes/write_reference.py."


@pytest.mark.parametrize("pattern", PAGES)
def test_every_link_leads_somewhere(root, pattern):
    links = [
        (page.parent / target if target else page, anchor)
        for page in root.glob(pattern)
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    ]
    assert links
    for target, anchor in links:
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], target


def test_the_tutorial_runs(root, command, tmp_path, monkeypatch):
    page = (root / "docs/tutorial.md").read_text(encoding="utf-8")
    shutil.copytree(root / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "points.txt").write_text(re.search(r"```text\n(.*?)```", page, re.DOTALL)[1])
    for _, *arguments in map(shlex.split, re.findall(r"^argora .*", page.replace("\\\n", ""), re.MULTILINE)):
        if "--filled" in arguments:
            book = openpyxl.load_workbook(arguments[-1])
            for row in book.active.iter_rows(min_row=2):
                row[2].value = "x"
            book.save(arguments[-1])
        command(*arguments)
    published = argora.Summary.load("public")
    assert published.redacted and all(point.audit for point in published.key_points)


def test_the_python_pages_examples_run(root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "example.py").write_text("\n".join(block for block in blocks if "my-" not in block))
    assert runpy.run_path("example.py")["later"].key_points and (tmp_path / "shares.svg").is_file()
