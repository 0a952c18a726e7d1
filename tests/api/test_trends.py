"""Waves, comparisons and ratings. All answers are made up."""

import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm

import argora
from argora._inputs.ratings import parse_ratings, within_scale
from argora._inputs.waves import with_waves
from argora._statistics.waves import waves_in

POINTS = ["Buses are late", "Rents are too high", "We need more doctors"]
SAID = ["The bus is always late.", "My rent is far too high.", "We need more doctors here."]


def answers(shares, n, seed):
    makes = np.random.default_rng(seed).random((n, 3)) < shares
    return [" ".join([*np.array(SAID)[row], f"I live at the end of lane {k}."]) for k, row in enumerate(makes)]


def waves_of(cells, period=None, earlier=()):
    rows = [argora.Response(id="", text="", groups={"wave": cell}) for cell in cells]
    return [row.groups["wave"] for row in with_waves(rows, period, earlier)]


@pytest.mark.parametrize(
    ("cells", "period", "expected"),
    [
        (["30/09/2021", "4/08/2021 10:15", "n/a"], None, ["2021-09", "2021-08", "(not given)"]),
        (["09/30/2021", "4/8/21"], "quarter", ["2021 Q3", "2021 Q2"]),
        (["2021-03-04T10:00:00Z", "2022-11-01", "03.04.2021"], None, ["2021-03", "2022-11", "2021-04"]),
        (["4 March 2021", "Nov 2022", "May 5, 2020"], "year", ["2021", "2022", "2020"]),
        ([f"{2020 + n // 12}-{n % 12 + 1:02}-05" for n in range(13)][::12], "month", ["2020-01", "2021-01"]),
        (["13/04/2021"] * 6 + ["1/14/2022", "03/05/2021"], None, ["2021-04"] * 6 + ["2022-01", "2021-05"]),
        (["15-Jan-24", "20-Feb-24"], None, ["2024-01", "2024-02"]),
        (["45306", "45342.5"], None, ["2024-01", "2024-02"]),
        (["2016", "N/A", "2017"], None, ["2016", "(not given)", "2017"]),
        (["2016", "2017"], "year", ["2016", "2017"]),
        (["Spring 2021", "Wave 2", "2021/22"], None, ["Spring 2021", "Wave 2", "2021/22"]),
    ],
)
def test_waves_are_read_as_people_write_them(cells, period, expected):
    assert waves_of(cells, period) == expected


def test_the_period_gives_a_dozen_waves_at_most_or_follows_the_earlier_ones():
    assert len(set(waves_of([f"{2020 + n // 12}-{n % 12 + 1:02}-05" for n in range(13)]))) == 5
    assert waves_of(["2024-05-20"], earlier=["2023 Q4"]) == ["2024 Q2"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["03/04/2021", "05/06/2021"], "either number"),
        (["13/04/2021", "04/13/2021", "03/04/2021"], "two ways"),
        (["2021-01-05", "2021-02-05", "2021-13-45"], "is none"),
        ([f"batch {n}" for n in range(200)], "200 waves"),
        ([f"{n}. Januar 2024" for n in range(1, 30)], "29 waves"),
        (["24-01-15", "24-02-20", "24-03-25"], "first or last"),
    ],
)
def test_unclear_dates_are_refused(cells, cause):
    with pytest.raises(argora.ArgoraError, match=cause):
        waves_of(cells)


def test_ratings_are_read_with_their_labels_and_without_codes_for_none():
    cells = ["4", "3,5", "5 - Very good", "Poor (2)", "4/5", "1 star", "Don't know", ""]
    assert parse_ratings(cells, "file") == [4, 3.5, 5, 2, 4, 1, None, None]
    with pytest.raises(argora.ArgoraError, match="must be numbers"):
        parse_ratings(["Good", "Bad", "3"], "file")

    def kept(values, scale=None):
        return [
            r.rating for r in within_scale([argora.Response(id="", text="", rating=float(v)) for v in values], scale)
        ]

    assert kept([1, 2, 3, 5, 99, -9]) == [1, 2, 3, 5, None, None]
    assert kept([1, 4.5, 99]) == [1, 4.5, None]
    assert parse_ratings(["0 - None", "1 - Not sure", "2 - A lot", "3 - Don't know"], "file") == [0, 1, 2, None]
    assert kept([1, 2, 7], (1, 5)) == [1, 2, None]
    for whole in ([-2, -1, 0, 1, 2], [0, 5, 9, 10], [3, 40, 99], [2, 8, 9]):
        assert kept(whole) == whole


@pytest.fixture(scope="module")
def years():
    return answers([0.4, 0.3, 0], 200, 0), answers([0.15, 0.3, 0.2], 200, 1)


def test_changes_beyond_chance_are_marked_and_new_points_listed(years, tmp_path):
    summary = argora.summarize(years[0] + years[1], key_points=POINTS, waves=["before"] * 200 + ["after"] * 200)
    summary.save(tmp_path)
    points = {point["text"]: point for point in argora.Summary.load(tmp_path).to_dict()["key_points"]}
    assert [points[text]["waves"]["after"]["differs"] for text in POINTS] == [-1, 0, 1]
    assert list(points[POINTS[0]]["waves"]) == ["before", "after"]
    assert points[POINTS[0]]["waves"]["before"]["people"] == sum(SAID[0] in text for text in years[0])
    assert summary.to_dict()["new_in_last_wave"] == ["k3"]
    assert "new in after" in summary.to_html()


def test_what_only_the_last_wave_raises_is_discovered(survey_rows):
    texts = [row["answer"] for row in survey_rows]
    bees = [
        f"{who} {what}"
        for who in ("Let us", "Allow people to", "We want to")
        for what in ("keep bees.", "have beehives.", "keep honey bees.")
    ]
    summary = argora.summarize(texts + bees, waves=[1] * 290 + [2] * (len(texts) + len(bees) - 290))
    new = [point.text for point in summary.key_points if point.id in summary.to_dict()["new_in_last_wave"]]
    assert any("bee" in text.lower() for text in new)


def test_compared_runs_keep_their_own_counts(years, command, tmp_path):
    runs = [argora.summarize(years[0], key_points=POINTS[1::-1]), argora.summarize(years[1], key_points=POINTS)]
    for name, run in zip(("2023", "2024"), runs, strict=True):
        run.save(tmp_path / name)
    printed = command("compare", tmp_path / "2023", tmp_path / "2024", "--out", tmp_path / "both")
    assert "Buses are late: down from" in printed.stdout and "We need more doctors" in printed.stderr
    for point in argora.Summary.load(tmp_path / "both").key_points:
        own = [next(p.people for p in run.key_points if p.text == point.text) for run in runs]
        assert {wave: share.people for wave, share in point.waves.items()} == dict(
            zip(("2023", "2024"), own, strict=True)
        )
    with pytest.raises(argora.ArgoraError, match="in common"):
        argora.compare([runs[0], argora.summarize(years[1], key_points=["Trains are dirty"])])


@pytest.mark.parametrize("is_weighted", [False, True])
def test_effects_on_the_rating_agree_with_statsmodels(is_weighted):
    rng, frame = np.random.default_rng(0), pd.DataFrame({"text": answers([0.4, 0.3, 0.1], 300, 2)})
    frame["score"] = (4 - 2 * frame["text"].str.contains("rent") + rng.normal(size=300)).round(1).where(frame.index > 9)
    frame["w"] = rng.uniform(0.5, 2, 300) if is_weighted else 1.0
    summary = argora.summarize(frame, text="text", key_points=POINTS, ratings="score", weights="w")
    coded, rated = summary.to_frame("coded")[10:], frame[10:]
    model = sm.WLS(rated["score"], sm.add_constant(coded), rated["w"])
    limits = [model.fit(cov_type=kind, use_t=True).conf_int() for kind in ("nonrobust", "HC3")]
    for point in summary.key_points:
        widest = max((own.loc[point.text] for own in limits), key=lambda pair: pair[1] - pair[0])
        assert point.rating.effect == pytest.approx(model.fit().params[point.text], abs=1e-5)
        assert point.rating.interval == pytest.approx(tuple(widest), abs=1e-5)
        makers = rated[coded[point.text] == 1]
        assert point.rating.mean == pytest.approx(np.average(makers["score"], weights=makers["w"]), abs=1e-5)
    assert "not a cause" in summary.to_html()


def test_points_that_always_come_together_get_no_effect():
    texts = [f"{SAID[0]} {SAID[1]} Day {n}." if n % 2 else f"{SAID[2]} Day {n}." for n in range(40)]
    summary = argora.summarize(texts, key_points=POINTS[:2], ratings=[n % 5 for n in range(40)])
    assert [(point.rating.people, point.rating.effect) for point in summary.key_points] == [(20, None)] * 2


@pytest.mark.parametrize(
    "order",
    [
        ["Q3 2023", "Q4 2023", "Q1 2024"],
        ["9/2023", "12/2023", "1/2024"],
        ["Wave 2", "Wave 10"],
        ["May 2023", "Q1 2024"],
    ],
)
def test_labels_are_put_in_the_order_of_time(order):
    assert waves_in(argora.Response(id="", text="", groups={"wave": name}) for name in order[::-1]) == order


def test_each_wave_of_a_panel_has_its_own_weights_and_cases(tmp_path):
    columns = {"authors": list("abab"), "waves": [2023, 2023, 2024, 2024], "weights": [1, 1, 3, 1]}
    summary = argora.summarize(SAID[:2] * 2, key_points=POINTS[:1], **columns)
    assert [share.share for share in summary.key_points[0].waves.values()] == [0.5, 0.75]
    summary.export(tmp_path / "panel.qdpx")
    assert zipfile.ZipFile(tmp_path / "panel.qdpx").read("project.qde").count(b"<Case ") == 4


def test_an_spss_rating_is_its_stored_number(tmp_path):
    frame = pd.DataFrame({"answer": SAID * 2, "score": [1.0, 2, 3, 4, 5, 6]})
    labels = {"score": {1: "Very poor", 5: "Top 10%", 6: "Don't know"}}
    pyreadstat.write_sav(frame, tmp_path / "in.sav", variable_value_labels=labels)
    summary = argora.summarize(tmp_path / "in.sav", text="answer", ratings="score", key_points=POINTS)
    assert [response.rating for response in summary.responses] == [1, 2, 3, 4, 5, None]


def test_a_comparison_hides_what_any_of_its_runs_hides(tmp_path):
    texts, wards = [*SAID * 8, "I agree with hope green"], ["North", "South"] * 11 + ["Tinyville"] * 3
    authors = [f"Person {n}" for n in range(24)] + ["Hope Green"]
    first = argora.summarize(texts, key_points=POINTS, groups={"ward": wards}, authors=authors, ratings=[5] * 25)
    second = argora.summarize(SAID * 8, key_points=POINTS, ratings=[10] * 24).for_publishing(min_group=5)
    change = argora.compare({"Q4 2023": first, "Q1 2024": second})
    assert list(change.key_points[0].waves) == ["Q4 2023", "Q1 2024"] and not change.key_points[0].rating
    change.for_publishing(redact=True, find_names=False).save(tmp_path)
    written = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"Tinyville" not in written and b"hope green" not in written and b"Q4 2023" in written
    with pytest.raises(argora.ArgoraError, match="earliest run first"):
        argora.compare({"2024": first, "2023": second})


def test_spss_waves_without_numbers_in_their_labels_follow_their_codes(tmp_path):
    frame = pd.DataFrame({"answer": SAID * 4, "round": [10.0, 2, 1, 99] * 3})
    labels = {"round": {1: "Before", 2: "During", 10: "After", 99: "Not known"}}
    pyreadstat.write_sav(frame, tmp_path / "in.sav", variable_value_labels=labels)
    summary = argora.summarize(tmp_path / "in.sav", text="answer", waves="round", key_points=POINTS)
    assert list(summary.key_points[0].waves) == ["1 = Before", "2 = During", "10 = After"]


def test_the_rows_of_a_hidden_run_do_not_name_it():
    sizes = {"Pilot": 1, "Spring": 4, "Summer": 5}
    runs = {
        name: argora.summarize(SAID * n, key_points=POINTS, authors=[f"p{k}" for k in range(3 * n)])
        for name, n in sizes.items()
    }
    rows = argora.compare(runs).for_publishing(min_group=5).responses
    assert [row.id for row in rows[:16]] == [*(f"(hidden)/{n}" for n in range(1, 16)), "Summer/1"]
    assert [row.author for row in rows[:15]] == [f"(hidden) #{n}" for n in range(1, 16)]
