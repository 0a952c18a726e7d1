import pytest

from argora._keypoints.discovery.statements import wordings
from argora._text.propositions import is_proposition


@pytest.mark.parametrize(
    ("passage", "wording"),
    [
        ("Also, I think that rents are too high!", "Rents are too high"),
        ("2) more buses please.", "More buses"),
        ("We should ban it because smoking causes cancer", "Smoking causes cancer"),
        ("Traffic is a worry, especially at night", "Traffic is a worry"),
        ("No more cycle lanes", "No more cycle lanes"),
        ("I feel unsafe at night.", "I feel unsafe at night"),
    ],
)
def test_lead_ins_go_and_the_meaning_stays(passage, wording):
    assert wording in wordings(passage)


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


def test_a_quotation_stays_closed():
    assert wordings('The county should be "wet".') == ['The county should be "wet"']
