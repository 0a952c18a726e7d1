import openpyxl
import pytest

import argora

FILLER = "The bus left the depot late on Monday at seven. It reached the school at eight and the hospital at nine.\n\n"


def people(summary, word):
    return max(point.people for point in summary.key_points if word in point.text.lower())


def test_documents_are_counted_for_their_claims(claim_summary):
    assert [people(claim_summary, word) for word in ("cycle", "parking", "trees")] == [3, 3, 2]
    assert claim_summary.totals["people"] == 6
    for response in claim_summary.responses:
        assert all(any(c.start <= m.start < m.end <= c.end for c in response.mined.claims) for m in response.matches)


def test_a_long_document_counts_once_and_not_for_its_narrative():
    texts = [FILLER * 5, FILLER * 5 + "The council should cut bus fares.\n\n" * 2]
    points = ["The bus left late.", "Bus fares should be cut."]
    counts = {
        units: {p.text: p.people for p in argora.summarize(texts, key_points=points, units=units).key_points}
        for units in ("sentences", "claims")
    }
    assert counts == {
        "sentences": dict(zip(points, (2, 1), strict=True)),
        "claims": dict(zip(points, (0, 1), strict=True)),
    }


def test_a_saved_run_keeps_its_premises_and_explains_its_own_scores(claim_summary, tmp_path):
    claim_summary.save(tmp_path)
    assert argora.Summary.load(tmp_path) == claim_summary
    assert claim_summary.recount(0.9).responses[0].mined == claim_summary.responses[0].mined
    rows = list(openpyxl.load_workbook(tmp_path / "results.xlsx")["Premises"].values)
    assert any(row[0] == "residents" and "buses" in row[3] and "Shift workers" in row[4] for row in rows)
    response = claim_summary.responses[0]
    match = response.matches[0]
    assert argora.explain(response.id, match.key_point, run=tmp_path).score == pytest.approx(match.score, abs=1e-3)


def test_the_command_takes_a_folder_and_skips_its_own_results(command, submissions, tmp_path):
    for name in ("college.txt", "residents.txt"):
        (tmp_path / name).write_bytes((submissions / name).read_bytes())
    argora.mine(tmp_path).save(tmp_path)
    done = command("summarize", tmp_path, "--units", "claims", "--out", tmp_path / "out")
    assert "Documents counted: 2." in done.stdout
    command("summarize", tmp_path, "--redact", "--out", tmp_path / "out")
    assert not (tmp_path / "out/documents.html").exists()
    assert "claims" in command("summarize", tmp_path, "--tagger", "x", "--out", tmp_path / "out", status=2).stderr
