import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import argora
from argora import ArgoraError, Summary


def test_a_saved_summary_loads_whole(survey, tmp_path):
    survey.save(tmp_path / "first")
    loaded = Summary.load(tmp_path / "first")
    assert loaded == survey
    loaded.save(tmp_path / "second")
    for file in (tmp_path / "first").iterdir():
        assert file.read_bytes() == (tmp_path / "second" / file.name).read_bytes(), file.name


def test_format_1_opens(root):
    summary = Summary.load(root / "tests/fixtures/run-format-1")
    stored = json.loads((root / "tests/fixtures/run-format-1/summary.json").read_text(encoding="utf-8"))
    for point, theirs in zip(summary.to_dict()["key_points"], stored["key_points"], strict=True):
        for share in (share for shares in point["groups"].values() for share in shares.values()):
            assert share.pop("differs") == 0
        assert {name: point[name] for name in theirs} == theirs
    assert summary.totals == stored["totals"]
    again = summary.recount(summary.strictness)
    assert again.responses == summary.responses
    assert [replace(point, subtree=None, quotes=()) for point in again.key_points] == list(summary.key_points)
    assert summary.key_points[0].text in summary.to_html()


def test_format_1_with_a_campaign_opens_and_can_be_replaced(root, tmp_path):
    folder = shutil.copytree(root / "tests/fixtures/campaign-run-format-1", tmp_path / "run")
    summary = argora.Summary.load(folder)
    assert [(point.people, point.without_campaigns.people) for point in summary.key_points] == [(10, 0), (2, 2)]
    summary.recount(0.9).save(folder)
    assert argora.Summary.load(folder).strictness == 0.9


def test_format_1_with_sources_and_withheld_groups_opens(root):
    folder = root / "tests/fixtures/published-run-format-1"
    summary, stored = Summary.load(folder), json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    added = {"kind": "point", "description": None, "theme_only": None, "sentiment": {}, "taught": None}
    added |= {"group_audits": {}, "label": None, "waves": {}, "rating": None}
    added |= {name: [] for name in ("examples", "quotes", "check", "must_contain", "never_contain")}
    stored["key_points"] = [added | point for point in stored["key_points"]]
    assert json.loads(json.dumps(summary.to_dict())) == {name: stored[name] for name in summary.to_dict()}
    assert summary.sources and summary.withheld_groups and any(response.options for response in summary.responses)


def test_fields_of_a_later_release_are_ignored(root, tmp_path):
    folder = shutil.copytree(root / "tests/fixtures/run-format-1", tmp_path / "run")
    before, new = Summary.load(folder), {"colour": "blue"}
    stored = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    stored |= new | {"key_points": [point | new for point in stored["key_points"]]}
    (folder / "summary.json").write_text(json.dumps(stored))
    lines = (folder / "responses.jsonl").read_text(encoding="utf-8").splitlines()
    (folder / "responses.jsonl").write_text("".join(json.dumps(json.loads(line) | new) + "\n" for line in lines))
    assert Summary.load(folder) == before


def test_recounting_equals_a_run_at_that_strictness(survey):
    texts = [response.text for response in survey.responses]
    for strictness in (0.15, 0.8):
        recounted = survey.recount(strictness)
        rerun = argora.summarize(texts, key_points=survey.key_points, strictness=strictness)
        assert [(p.id, p.people) for p in recounted.key_points] == [(p.id, p.people) for p in rerun.key_points]
    assert survey.recount(0.8).totals["matched"] < survey.totals["matched"] < survey.recount(0.15).totals["matched"]
    assert survey.recount(0.8).recount(survey.strictness) == survey


def test_an_interrupted_save_leaves_the_earlier_output(survey, tmp_path, monkeypatch):
    survey.save(tmp_path)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    open_file, written = Path.open, []

    def open_until_interrupted(path, mode="r", **options):
        written.extend([path] * (mode == "wb"))
        if len(written) == 4:
            raise KeyboardInterrupt
        return open_file(path, mode, **options)

    monkeypatch.setattr(Path, "open", open_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        survey.recount(0.9).save(tmp_path)
    monkeypatch.undo()
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["summary.json", "responses.jsonl", "scorers.safetensors"])
def test_a_truncated_file_is_named(name, root, tmp_path):
    folder = shutil.copytree(root / "tests/fixtures/run-format-1", tmp_path / "run")
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(ArgoraError, match=name):
        Summary.load(folder)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "summary.json").write_text('{"format": 99}')
    with pytest.raises(ArgoraError, match="99"):
        Summary.load(tmp_path)


def test_awkward_characters_survive_saving(tmp_path):
    texts = ["Buses\u2028are late", "Buses are\x1b late\x85", 'Buses are "late"\nagain']
    argora.summarize(texts).save(tmp_path)
    lines = (tmp_path / "responses.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["text"] for line in lines] == texts
