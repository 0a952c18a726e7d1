import argora

BUSES = ["The buses are always late.", "Buses never run on time.", "Our buses keep turning up late.", "Late buses."]
RENT = ["Rent is too high.", "Rents are far too expensive.", "The rent here is unaffordable.", "Rent costs too much."]
LIBRARY = ["Keep the library open.", "Do not close the library.", "Our library must stay open.", "Save the library."]


def texts(summary):
    return [point.text.lower() for point in summary.key_points]


def test_what_one_author_repeats_is_no_key_point():
    summary = argora.summarize(BUSES + RENT + LIBRARY, authors=[*"abcdefgh", *"zzzz"])
    assert [point.people for point in summary.key_points] == [4, 4]
    assert not any("library" in text for text in texts(summary))


def test_answers_that_take_no_side_do_not_join_two_camps():
    more = [
        "More cycle lanes",
        "Build more bike lanes",
        "We need more cycle paths",
        "Add bike lanes",
        "More bike routes",
    ]
    fewer = ["Fewer bike lanes", "No more cycle lanes", "Remove the bike lanes", "Scrap the cycle lanes"]
    neither = ["Cycle lanes", "Bike lanes", "The cycle paths", "Cycling routes", "Lanes for bikes"]
    summary = argora.summarize(more + fewer + neither + BUSES + RENT + LIBRARY)
    matched = [{match.key_point for match in response.matches} for response in summary.responses]
    assert all(matched[:9])
    assert set().union(*matched[:5]).isdisjoint(set().union(*matched[5:9]))


def test_a_point_is_worded_without_one_persons_detail():
    answers = [
        "Traffic needs to be improved, especially on the Scottsville Road bypass.",
        "Something has to be done about the traffic near Keriakes Park.",
        "Traffic is terrible around Fairview Avenue at five o'clock.",
        "The traffic on Cemetery Road has become unbearable.",
    ]
    (traffic,) = [text for text in texts(argora.summarize(answers + RENT + LIBRARY)) if "traffic" in text]
    assert not any(name in traffic for name in ("scottsville", "keriakes", "fairview", "cemetery"))


def test_a_bare_verdict_or_a_dangling_pronoun_is_no_key_point():
    verdicts = ["A curfew is a bad idea.", "A curfew is not necessary.", "We should not allow it.", "This is wrong."]
    reasons = ["A curfew hurts shift workers.", "Night shift workers would suffer.", "People work night shifts."]
    (point,) = texts(argora.summarize(2 * verdicts + 2 * reasons, topic="We should introduce a curfew"))
    assert "shift" in point
