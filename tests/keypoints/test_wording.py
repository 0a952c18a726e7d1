import pytest

from argora._keypoints.discovery.wording import awkwardness, dangles, shortenings, wordings
from argora._text.propositions import is_proposition


@pytest.mark.parametrize(
    ("passage", "wording"),
    [
        ("Also, I think that rents are too high!", "Rents are too high"),
        ("2) more buses please.", "More buses"),
        ("We should ban it because smoking causes cancer", "Smoking causes cancer"),
        ("No more cycle lanes", "No more cycle lanes"),
        ("I feel unsafe at night.", "I feel unsafe at night"),
    ],
)
def test_lead_ins_go_and_the_meaning_stays(passage, wording):
    assert wording in wordings(passage)


@pytest.mark.parametrize("text", ["It costs too much money", "This would harm the town", "Why are the buses late?"])
def test_a_wording_that_needs_context_is_awkward(text):
    assert awkwardness(text) > 0.5 > awkwardness("Bus fares cost too much")


@pytest.mark.parametrize(
    ("topic", "expected"),
    [
        ("We should ban cars", True),
        ("Should cars be banned?", True),
        ("Transport", False),
        ("Q2. Should cars be banned?", True),
        ("Q3. Why would you recommend us?", False),
        ("In what ways can we improve?", False),
        ("Name one thing we should change", False),
        ("Ideas to make the service better", False),
        ("What should change?", False),
    ],
)
def test_propositions(topic, expected):
    assert is_proposition(topic) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Stop spending money building them", True),
        ("The first one they had was in six weeks", True),
        ("The same goes for the station", True),
        ("Fix the roads before they crumble", False),
        ("Make it easier to park", False),
        ("It is too hard to see a doctor", False),
        ("Help those who sleep rough", False),
    ],
)
def test_a_pronoun_dangles_unless_something_comes_before_it(text, expected):
    assert dangles(text) == expected


@pytest.mark.parametrize(
    ("text", "shorter"),
    [
        ("Attract more businesses like Costco", ["Attract more businesses"]),
        ("Traffic is a worry, especially at night", ["Traffic is a worry"]),
        ("No more parking on Sundays", []),
        ("Dogs should be banned in playgrounds", []),
        ("Alcohol should be sold at football matches", []),
        ("The council should focus on housing", []),
    ],
)
def test_a_detail_is_cut_only_if_the_rest_still_holds(text, shorter):
    assert shortenings(text) == shorter


def test_a_quotation_stays_closed():
    assert wordings('The county should be "wet".') == ['The county should be "wet"']
