import pandas as pd
import polars as pl
import pytest

import argora

POINTS = ["Buses are late", "Rent is too high"]
ROWS = {
    "answer": ["The buses are always late", "My rent is far too high", None, "Buses are late. Rent is too high."],
    "age": ["young", "old", "old", "young"],
    "who": ["a", "b", "c", "a"],
}


@pytest.fixture
def frame():
    return pd.DataFrame(ROWS, index=[9, 3, 7, 1])


def by_age(summary):
    return {p.text: {age: share.people for age, share in p.groups["age"].items()} for p in summary.key_points}


@pytest.mark.parametrize("kind", ["pandas", "polars", "path", "string"])
def test_frames_and_paths_take_the_names_of_columns(frame, kind, tmp_path):
    frame.to_csv(path := tmp_path / "answers.csv", index=False)
    given = {"pandas": frame, "polars": pl.DataFrame(ROWS), "path": path, "string": str(path)}[kind]
    summary = argora.summarize(given, text="answer", groups=["age"], authors="who", key_points=POINTS)
    assert by_age(summary) == {"Buses are late": {"young": 1, "old": 0}, "Rent is too high": {"young": 1, "old": 1}}
    scores = argora.match(given, POINTS, text="answer")
    assert [score["k1"] > 0.5 for score in scores.values()] == [True, False, False, True]


def test_series_are_matched_up_by_their_index(frame):
    shuffled = argora.summarize(frame["answer"], groups={"age": frame["age"].sort_index()}, key_points=POINTS)
    assert [response.groups["age"] for response in shuffled.responses] == ROWS["age"]
    with pytest.raises(argora.ArgoraError, match="index of `age`"):
        argora.summarize(frame["answer"], groups={"age": pd.Series(ROWS["age"])})


def test_a_series_in_another_order_is_refused_beside_a_file(frame, tmp_path):
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(argora.ArgoraError, match="index of `age`"):
        argora.summarize(tmp_path / "a.csv", text="answer", groups={"age": pd.Series(ROWS["age"]).sort_values()})


def test_an_index_a_series_and_numbered_columns_are_arguments_too(frame):
    summary = argora.summarize(frame["answer"], ids=frame.index, groups=frame["age"], key_points=POINTS)
    assert [(r.id, r.groups["age"]) for r in summary.responses] == list(zip("9371", ROWS["age"], strict=True))
    numbered = argora.summarize(frame.set_axis(range(3), axis=1), text=0, groups=1, authors=2, key_points=POINTS)
    assert [(r.author, r.groups["1"]) for r in numbered.responses] == list(zip(ROWS["who"], ROWS["age"], strict=True))


def test_a_rows_values_hold_for_each_of_its_questions():
    frame = pd.DataFrame({"Why?": ["Buses are late", "Rent is too high"], "What else?": [None, "Buses are late"]})
    summary = argora.summarize(frame, text=frame.columns, ids=["a", "b"], weights=[1, 2], key_points=POINTS)
    assert [(r.id, r.weight) for r in summary.responses] == [("a", 1), ("a", 1), ("b", 2), ("b", 2)]
    assert summary.to_frame("coded").sum(axis=1).tolist() == [1, 2]


def test_a_loaded_or_masked_summarys_coded_frame_has_the_rows_ids(frame, tmp_path):
    summary = argora.summarize(frame.set_axis([f"{n}@example.org" for n in "abcd"]), text="answer", key_points=POINTS)
    summary.save(tmp_path)
    for one in (argora.Summary.load(tmp_path), summary.for_publishing(redact=True)):
        assert list(one.to_frame("coded").index) == ["1", "2", "3", "4"]


def test_an_unknown_column_is_named(frame):
    with pytest.raises(argora.ArgoraError, match="region"):
        argora.summarize(frame, text="answer", groups=["region"])


def test_results_are_frames_and_the_coded_one_joins_the_input(frame):
    summary = argora.summarize(frame, text="answer", key_points=POINTS)
    joined = frame.join(summary.to_frame("coded"))
    assert joined[POINTS].to_dict("list") == {"Buses are late": [1, 0, 0, 1], "Rent is too high": [0, 1, 0, 1]}
    assert summary.to_frame()[["people", "base"]].to_numpy().tolist() == [[2, 3], [2, 3]]
    matches = summary.to_frame("matches")
    assert set(matches[matches["id"] == "4"]["passage"].str.rstrip(".")) == set(POINTS)
    assert isinstance(argora.summarize(pl.DataFrame(ROWS), text="answer", key_points=POINTS).to_frame(), pl.DataFrame)
    with pytest.raises(argora.ArgoraError, match="coded"):
        summary.to_frame("codes")


def test_last_years_summary_or_its_frame_gives_the_key_points(survey, survey_rows):
    texts, counts = [row["answer"] for row in survey_rows], {p.id: (p.text, p.people) for p in survey.key_points}
    for key_points in (survey, survey.to_frame()):
        again = argora.summarize(texts, key_points=key_points)
        assert {p.id: (p.text, p.people) for p in again.key_points} == counts


def test_the_chart_has_the_shares_and_shows_labels_as_text(frame, tmp_path):
    summary = argora.summarize(frame, text="answer", key_points=["Buses are late", "Rent of $9^ or $10 is too high"])
    chart = summary.plot(tmp_path / "chart.png")
    assert [bar.get_width() for bar in chart.axes[0].patches] == [point.share for point in summary.key_points]
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    chart.save(tmp_path / "chart.svg")
    assert "2 of 3" in (tmp_path / "chart.svg").read_text(encoding="utf-8") and "<svg" in chart._repr_svg_()
    with pytest.raises(argora.ArgoraError, match=r"\.svg or \.png"):
        chart.save(tmp_path / "chart.doc")
