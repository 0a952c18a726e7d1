import csv

import pytest

import argora

BUSES = ["The buses are always late.", "Buses never run on time.", "Our buses keep turning up late.", "Late buses."]
RENT = ["Rent is too high.", "Rents are far too expensive.", "The rent here is unaffordable.", "Rent costs too much."]
LIBRARY = ["Keep the library open.", "Do not close the library.", "Our library must stay open.", "Save the library."]


def of_kind(summary, kind):
    return {point.text: point for point in summary.key_points if point.kind == kind}


def test_opposite_points_stand_under_one_theme_with_those_who_only_raise_it():
    more, fewer = ["Build more bike lanes", "We need more bike lanes"] * 3, ["Remove the bike lanes"] * 4
    summary = argora.summarize(
        more + fewer + ["I have heard about the bike lanes", "Those bike lanes"] + BUSES + RENT + LIBRARY
    )
    theme = of_kind(summary, "theme")["Bike lanes"]
    one, other = (point for point in summary.key_points if point.parent == theme.id)
    assert (theme.people, one.people + other.people + theme.theme_only) == (12, 12)
    assert one.opposes == (other.id,)
    made = [{match.key_point for match in response.matches} for response in summary.responses]
    assert set().union(*made[:6]) & set().union(*made[6:10]) == {theme.id}


def test_what_one_author_repeats_is_no_theme_and_no_point():
    summary = argora.summarize(BUSES + RENT + LIBRARY, authors=[*"abcdefgh", *"zzzz"])
    assert [point.people for point in of_kind(summary, "point").values()] == [4, 4]
    assert not any("library" in point.text.lower() for point in summary.key_points)


def test_a_label_holds_no_one_persons_detail():
    answers = [
        "Traffic needs to be improved, especially on the Scottsville Road bypass.",
        "Something has to be done about the traffic near Keriakes Park.",
        "Traffic is terrible around Fairview Avenue at five o'clock.",
        "Traffic is bad, call me on 0161 496 0123.",
    ]
    labels = " ".join(point.text for point in argora.summarize(answers + RENT + LIBRARY).key_points)
    assert "Traffic" in labels
    assert not any(detail in labels for detail in ("Scottsville", "Keriakes", "Fairview", "0161"))


def test_a_label_is_in_sentence_case():
    shouted = [text.upper() for text in ("Fix the potholes in Leeds", "Please fix the potholes in Leeds")] * 3
    summary = argora.summarize([*shouted, "We live in Leeds.", "I moved to Leeds.", *RENT])
    assert "Fix the potholes in Leeds" in of_kind(summary, "point")


def test_a_bare_verdict_or_a_dangling_pronoun_is_no_point():
    verdicts = [
        "A curfew is a bad idea.",
        "We should not introduce a curfew.",
        "We should not allow it.",
        "This is wrong.",
    ]
    reasons = ["A curfew hurts shift workers.", "Night shift workers would suffer.", "People work night shifts."]
    summary = argora.summarize(2 * verdicts + 2 * reasons, topic="We should introduce a curfew")
    found = [point.text for point in summary.key_points]
    assert "A curfew hurts shift workers" in found and all("shift" in text.lower() for text in found)


def test_the_sides_of_a_proposition_share_their_themes():
    dear = ["Uniforms cost too much.", "The cost of uniforms is a burden.", "Uniforms are too expensive to buy."]
    cheap = ["Uniforms cut the cost of clothes.", "Uniforms lower clothing costs.", "Uniforms save parents money."]
    summary = argora.summarize(dear + cheap, topic="We should abandon uniforms", stances=[1] * 3 + [-1] * 3)
    theme = summary.key_points[0]
    assert (theme.kind, theme.stance, theme.base) == ("theme", None, 6)
    assert {(point.stance, point.base) for point in summary.key_points if point.parent == theme.id} == {(1, 3), (-1, 3)}


def test_the_number_of_themes_and_the_detail_can_be_chosen(survey):
    texts = [response.text for response in survey.responses]
    assert [len(of_kind(argora.summarize(texts, themes=n), "theme")) for n in (0, 5)] == [0, 5]
    coarse, fine = (len(argora.summarize(texts, detail=detail).key_points) for detail in ("coarse", "fine"))
    assert coarse < len(survey.key_points) < fine


def test_discovering_more_beside_what_was_discovered_repeats_nothing(survey):
    again = argora.summarize([r.text for r in survey.responses], key_points=survey, discover_more=True)
    before = {point.id: point.people for point in survey.key_points}
    assert all(point.people < 15 for point in again.key_points if point.discovered)
    assert all(abs(point.people - before[point.id]) <= 3 for point in again.key_points if not point.discovered)


@pytest.mark.parametrize(
    ("answers", "found"),
    [
        (["Parking"] * 9, {"Parking": 9}),
        (["Friendly"] * 9 + ["friendly!"] + ["Expensive"] * 7, {"Friendly": 10, "Expensive": 7}),
        (["THE LIFT IS BROKEN"] * 30, {"Lift": 30, "The lift is broken": 30}),
    ],
)
def test_single_words_and_everyone_saying_the_same(answers, found):
    assert {point.text: point.people for point in argora.summarize(answers).key_points} == found


@pytest.mark.parametrize(
    ("answers", "themes"),
    [
        ("房租太高了|房租太贵|这里的房租实在太高|公交车总是晚点|公交车经常迟到|公交车从来不准时", ["公交车", "房租"]),
        (
            "Die Mieten sind zu hoch|Die Mieten steigen ständig|Mieten sind unbezahlbar|Wir brauchen mehr Radwege|"
            "Baut mehr Radwege|Es gibt zu wenige Radwege",
            ["Mieten", "Radwege"],
        ),
    ],
)
def test_other_languages_get_themes_and_points(answers, themes):
    summary = argora.summarize(answers.split("|"), model="multilingual")
    found = of_kind(summary, "theme")
    assert all(any(theme in name for name in found) for theme in themes)
    assert {point.parent for point in of_kind(summary, "point").values()} == {theme.id for theme in found.values()}


def test_one_long_answer_changes_nothing_for_the_rest(cases):
    with (cases / "answers/one-long-answer.csv").open(encoding="utf-8") as file:
        texts = [row["answer"] for row in csv.DictReader(file)]
    with_it, without = ({point.text for point in argora.summarize(own).key_points} for own in (texts, texts[:-1]))
    assert len(without) > 10 and len(with_it ^ without) <= 2


def test_a_theme_of_one_in_a_hundred_is_found(shared_data):
    with (shared_data / "austin/dataset_austin.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)][:2970]
    openings = "Let residents keep", "Please allow", "We should have", "Make it easier to keep", "I want", "Support"
    bees = "bees in gardens.", "beehives.", "honey bees at home.", "backyard hives.", "bee colonies."
    summary = argora.summarize(texts + [f"{opening} {rest}" for opening in openings for rest in bees])
    theme = of_kind(summary, "theme")["Bees"]
    assert all(theme.id in {match.key_point for match in r.matches} for r in summary.responses[-30:])
