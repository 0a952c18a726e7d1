import openpyxl

import argora


def test_formulas_and_links_stay_text(tmp_path):
    texts = [
        "=1+1",
        '=HYPERLINK("http://example.org","buses are late")',
        "+SUM(A1) buses",
        "http://example.org/buses",
        "{=1+1}",
    ]
    argora.summarize(texts, key_points=["=buses are late"], groups={"=g": texts}, ids=texts).save(tmp_path)
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "results.xlsx") for row in sheet for cell in row]
    assert set(texts) <= {cell.value for cell in cells}
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]


def test_the_workbook_holds_the_counts_and_every_row(survey, tmp_path):
    survey.save(tmp_path)
    rows = [row for sheet in openpyxl.load_workbook(tmp_path / "results.xlsx") for row in sheet.values]
    for point in survey.key_points:
        assert any({point.id, point.text, point.people, point.base} <= set(row) for row in rows)
    assert {response.id for response in survey.responses} <= {row[0] for row in rows}
