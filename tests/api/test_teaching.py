import json
import random

import pandas as pd
import pytest

import argora
from argora import ArgoraError

SUBJECTS = {
    "Getting about": ["buses", "potholes", "cycle lanes", "parking"],
    "Team B": ["library", "swimming pool", "playground", "museum"],
    "Homes, rents and repairs": ["rents", "damp flats", "house prices", "landlords"],
}
FORMS = ["Do something about the {}", "I worry about the {}", "The {} matter most", "Please look at the {}"]
PLACES = ["", " here", " in town", " this year", " near us", " first", " as well", " again"]


def made_up(seed, n):
    """Answers with their true codes. No model could guess what "Team B" means."""
    rng = random.Random(seed)
    codes = [rng.choice(list(SUBJECTS)) for _ in range(n)]
    texts = [rng.choice(FORMS).format(rng.choice(SUBJECTS[code])) + rng.choice(PLACES) for code in codes]
    return pd.DataFrame({"id": [f"r{number}" for number in range(n)], "answer": texts, "code": codes})


ANSWERS = made_up(0, 200)
FIRST = ANSWERS[:60]
WIDE = FIRST[["id"]].assign(**{code: (FIRST["code"] == code).astype(int) for code in SUBJECTS})


def run(answers=ANSWERS, **options):
    return argora.summarize(answers[["id", "answer"]], text="answer", **options)


def errors(summary, answers=ANSWERS):
    coded = summary.to_frame("coded")
    return sum((coded[code] != (answers["code"] == code)).sum() for code in SUBJECTS)


@pytest.fixture(scope="module")
def taught():
    return run(coded=WIDE)


def test_coded_answers_teach_a_code_that_the_model_scores_near_zero(taught):
    assert errors(run(key_points=list(SUBJECTS))) > 60
    assert errors(taught) <= 5
    point = next(point for point in taught.key_points if point.text == "Team B")
    assert (point.taught.labels, point.taught.yes) <= (60, 60) and point.taught.recall > 0.85
    assert taught.teaching.f1_untaught < 0.7 < 0.9 < taught.teaching.f1 <= taught.teaching.f1_doubled
    assert "By cross-validation" in taught.to_html()


@pytest.mark.parametrize(
    "coded",
    [
        FIRST[["id", "code"]],
        FIRST[["answer", "code"]].drop_duplicates(),
        FIRST[["id"]].assign(code1=FIRST["code"].str.upper(), code2=""),
        FIRST[["id"]].assign(**{"My notes": FIRST["code"] + "; "}),
        WIDE.replace({0: "", 1: "x"}).iloc[::-1],
        WIDE.drop(columns="id"),
        WIDE.melt("id", var_name="code"),
        WIDE.astype({"Team B": float}).astype(str).assign(answer=FIRST["answer"], female=1),
    ],
)
def test_every_layout_teaches_the_same(coded, taught):
    summary = run(coded=coded, key_points=sorted(SUBJECTS))
    labels = [{p.text: r.decisions[p.id] for p in summary.key_points} for r in summary.responses[:60]]
    assert labels == WIDE.drop(columns="id").astype(bool).to_dict("records")
    assert errors(summary) <= 5


@pytest.mark.parametrize("key_points", [None, list(SUBJECTS)])
@pytest.mark.parametrize("separator", ["; ", "|", "\n", ", "])
def test_a_cell_can_hold_several_codes_with_commas_in_them(key_points, separator):
    cells = ["Team B", "Homes, rents and repairs", separator.join(SUBJECTS), "Getting about", "none"]
    summary = run(ANSWERS[:8], coded=pd.DataFrame({"id": ANSWERS["id"][:5], "codes": cells}), key_points=key_points)
    assert {point.text for point in summary.key_points} == set(SUBJECTS)
    assert [sum(r.decisions.values()) if r.decisions else None for r in summary.responses[:6]] == [1, 1, 3, 1, 0, None]


@pytest.mark.parametrize(
    ("coded", "cause"),
    [
        (FIRST[["id"]].assign(code="Teem B"), "no key point: 1, such as 'Teem B'. Is that 'Team B'"),
        (WIDE.assign(id=WIDE["id"] + "x"), "ids that no answer has: 60, such as 'r0x'"),
        (pd.concat([WIDE, WIDE[:1].assign(**{"Team B": 0})]), "'r0' more than once, and differently for “Team B”"),
        (WIDE.assign(**{"Team B": "maybe"}), "'maybe' in the column 'Team B' is no mark"),
        (pd.DataFrame({"answer": ["Last year's"], "code": ["Team B"]}), "code-frame.json"),
        (WIDE.assign(answer="Last year's answer"), "does not have the ids or the texts"),
        (WIDE.assign(id=""), "neither an id nor an answer"),
        (FIRST[["id", "answer"]], "has no codes"),
    ],
)
def test_a_fault_in_the_coding_is_named(coded, cause):
    with pytest.raises(ArgoraError, match=cause):
        run(coded=coded, key_points=list(SUBJECTS))


def test_uncoded_rows_and_disputed_texts_teach_nothing_and_are_named():
    texts = ["The library", "The buses", "The library", "The rents"]
    coded = pd.DataFrame({"text": texts, "codes": ["Team B", "Getting about", "Getting about", ""]})
    summary = argora.summarize(texts, coded=coded)
    assert [len(r.decisions) for r in summary.responses] == [0, 2, 0, 0]
    assert "coded in different ways: 1" in summary.warnings[1] and "not yet coded: 1" in summary.warnings[2]


@pytest.mark.parametrize("layout", ["marks", "long"])
def test_answers_that_were_read_and_left_blank_have_no_code(layout):
    both = pd.concat([FIRST, FIRST[:1].assign(code="Getting about")]).query("code != 'Homes, rents and repairs'")
    marks = pd.crosstab(both["id"], both["code"]).reindex(ANSWERS["id"]).replace(0, None).reset_index()
    summary = run(coded=marks if layout == "marks" else both[["id", "code"]].sort_values("code"))
    assert sum(bool(response.decisions) for response in summary.responses) == both.index.max() + 1
    assert abs(summary.to_frame("coded")["Team B"].sum() - (ANSWERS["code"] == "Team B").sum()) <= 5


def test_a_surveys_own_columns_are_no_codes():
    survey = ANSWERS.drop(columns="code").assign(female=[0, 1] * 100, category="web").join(WIDE.drop(columns="id"))
    assert {point.text for point in run(coded=survey).key_points} == set(SUBJECTS)


def test_a_non_answer_that_was_given_a_code_is_an_answer():
    coded = pd.DataFrame({"id": ["1"], "code": ["All is well"]})
    summary = argora.summarize(["Nothing", "nothing.", "N/A", "The buses are late"], coded=coded)
    assert [response.answered for response in summary.responses] == [True, True, False, True]


def test_the_order_of_rows_changes_nothing(taught):
    assert run(ANSWERS.sample(frac=1, random_state=0), coded=WIDE).key_points == taught.key_points


def test_a_taught_frame_travels_without_any_answer(taught, tmp_path):
    taught.save(tmp_path)
    path, later = tmp_path / "code-frame.json", made_up(1, 150)
    assert not any(word in path.read_text(encoding="utf-8") for word in ("library", "worry about"))
    assert argora.Summary.load(tmp_path).key_points == taught.key_points
    again = run(key_points=path)
    assert [r.matches for r in again.responses if r.text not in set(FIRST["answer"])] == [
        r.matches for r in taught.responses if r.text not in set(FIRST["answer"])
    ]
    for frame in (path, taught):
        assert errors(run(later, key_points=frame), later) <= 5
    assert run(key_points=path, coded=WIDE).teaching == taught.teaching
    assert all(point.taught.labels < 60 for point in run(key_points=path, coded=WIDE[:-1]).key_points)
    assert "code-frame.json" in run(key_points=tmp_path / "summary.json").warnings[0]
    other = run(later, key_points=path, model="fast")
    assert "taught under another model" in other.warnings[0] and not any(point.taught for point in other.key_points)


def test_a_stored_code_frame_opens(root):
    path = root / "tests/fixtures/code-frame-format-1.json"
    summary, stored = run(key_points=path), json.loads(path.read_text(encoding="utf-8"))["key_points"]
    assert {p.text: p._lesson.weights for p in summary.key_points} == {
        p["text"]: p["lesson"]["weights"] for p in stored
    }


def test_one_decision_moves_only_its_own_point():
    decisions = pd.DataFrame({"text": [ANSWERS["answer"][0]], "key_point": ["Team B"], "label": [1]})
    before, after = (run(key_points=list(SUBJECTS), decisions=own).to_frame("coded") for own in (None, decisions))
    assert before.drop(columns="Team B").equals(after.drop(columns="Team B")) and after["Team B"][0] == 1


def test_rules_hold_and_an_explanation_names_what_decided(taught):
    point = {"text": "Parks", "kind": "theme", "must_contain": "park*; cafe", "never_contain": "car park"}
    texts = [
        "More parks",
        "The PARK’s too small",
        "The car  park is full",
        "More green space",
        "The café in the gardens",
    ]
    summary = argora.summarize(texts, key_points=[point], strictness=0.1)
    assert [r.status == "matched" for r in summary.responses[:4]] == [True, True, False, False]
    explanation = argora.explain(3, "Parks", run=summary)
    assert not explanation.matched and "a rule decided, since the sentence contains “car park”" in explanation.verdict
    new = ANSWERS[(ANSWERS["code"] == "Team B") & ~ANSWERS["answer"].isin(FIRST["answer"])]["id"].iloc[0]
    assert argora.explain(new, "Team B", run=taught).verdict.startswith("Counted: teaching from")
    assert "a person decided so" in argora.explain("r0", "Team B", run=taught).verdict


def test_a_themes_rule_binds_its_points_however_they_were_taught():
    theme = {"id": "t", "text": "Leisure", "kind": "theme", "never_contain": '"museum" OR pool'}
    points = [theme, *({"text": code, "parent": "t" if code == "Team B" else None} for code in SUBJECTS)]
    coded = run(key_points=points, coded=WIDE).to_frame("coded")[60:]
    later = ANSWERS[60:][~ANSWERS["answer"][60:].isin(FIRST["answer"])]
    is_barred = later["answer"].str.contains("museum|pool")
    assert not coded.loc[later.index[is_barred], ["Leisure", "Team B"]].any(axis=None) and coded["Team B"].sum() > 10


def test_an_audit_teaches_but_scores_no_one_by_their_own_labels(tmp_path):
    answers = made_up(2, 400).assign(area=["north", "north", "south"] * 133 + ["isles"])
    answers["answer"] += [f" ({number})" for number in range(400)]
    plain = argora.summarize(answers, text="answer", groups=["area"], key_points=[*SUBJECTS, "Chance"])
    argora.audit_sheet(plain, tmp_path / "audit.xlsx", size=150)
    sheet, true = pd.read_excel(tmp_path / "audit.xlsx"), dict(zip(answers["answer"], answers["code"], strict=True))
    for column in sheet.columns[3:]:
        sheet[column] = [int(column.startswith(true[text])) for text in sheet["answer"]]
    (chance,) = (column for column in sheet if column.startswith("Chance"))
    sheet[chance] = random.Random(0).choices([0, 1], k=150)
    sheet.to_csv(tmp_path / "filled.csv", index=False)
    audited, untaught = (argora.audit(plain, tmp_path / "filled.csv", teach=teach) for teach in (True, False))
    assert errors(audited, answers) <= 5 and errors(untaught, answers) == errors(plain, answers)
    points, before = ({point.text: point for point in own.key_points} for own in (audited, untaught))

    def width(point):
        return point.audit.interval[1] - point.audit.interval[0]

    assert width(points["Team B"]) < 0.75 * width(before["Team B"])
    assert width(points["Chance"]) > 0.97 * width(before["Chance"])
    south = points["Team B"].group_audits["area"]["south"]
    assert south.interval[0] < (answers.query("area == 'south'")["code"] == "Team B").mean() < south.interval[1]
    assert set(points["Team B"].group_audits["area"]) == {"north", "south"}
    assert argora.audit(audited, tmp_path / "filled.csv").key_points == audited.key_points


def test_a_code_may_have_the_name_of_a_column_of_the_survey(summarized, tmp_path):
    (tmp_path / "s.csv").write_text("id,service,answer\n1,Bus,The service was rude.\n2,Rail,Rent is too high.\n")
    (tmp_path / "c.csv").write_text("id,service,Rent\n1,1,0\n2,0,1\n")
    summary = summarized(tmp_path / "s.csv", "--text", "answer", "--coded", tmp_path / "c.csv")
    assert {point.text: point.people for point in summary.key_points} == {"service": 1, "Rent": 1}
