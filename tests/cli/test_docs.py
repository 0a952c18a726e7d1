import re
import runpy

import pytest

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
