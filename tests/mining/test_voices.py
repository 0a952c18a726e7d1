import re

import pytest

import argora
from argora._mining.texts import text_of
from argora._models.taggers.zoner import load_zoner
from argora._records.documents import Document

APPEAL = """\
Ann Reilly QC (instructed by Moss LLP) for the Landlord
1. This appeal concerns the repair of a lift. The lease was granted in 2004.
2. The judge held that the tenant had to pay for the whole of the work.
3. The tenant submits that a new lift is an improvement and not a repair. The old one could have been mended for a tenth of the cost.
4. Ms Reilly argues that the choice of method was a matter for her client.
5. I cannot accept that submission. A landlord who spends another's money must act reasonably.
6. For these reasons I would allow the appeal.
"""  # noqa: E501
STRASBOURG = """\
THE LAW
I. ALLEGED VIOLATION OF ARTICLE 10 OF THE CONVENTION
(a) The applicant
21. The applicant submitted that her conviction had not been necessary in a democratic society.
(b) The Government
22. The Government argued that the interference had pursued the legitimate aim of protecting the rights of others.
23. The fine had been modest. The domestic courts had therefore not overstepped their margin of appreciation.
(c) The Court’s assessment
24. The Court reiterates that there is little scope for restrictions on political speech (see Roe v. Ruritania, no. 12345/06, § 41, 3 May 2011).
25. There has accordingly been a violation of Article 10 of the Convention.
DISSENTING OPINION OF JUDGE ORLOV
1. In my view there has been no violation of Article 10 of the Convention.
"""  # noqa: E501


def component(found, words):
    return next(c for c in found.components if words in c.text)


def test_an_appeal_names_its_parties_and_tells_the_lower_court_from_the_deciding_one():
    found = argora.mine(APPEAL)
    said = [component(found, words) for words in ("whole of", "improvement", "mended", "choice of", "would allow")]
    assert [(c.actor, c.attributes["voice"], c.main) for c in said] == [
        ("the judge", "lower-court", False),
        ("the tenant", "party", False),
        ("the tenant", "party", False),
        ("the Landlord", "party", False),
        ("court", "court", True),
    ]
    assert said[3].rejected and not any("legal-type" in c.attributes for c in found.components)


def test_a_strasbourg_judgment_carries_its_speaker_and_keeps_a_dissent_from_the_holdings():
    found = argora.mine(STRASBOURG)
    actors = [component(found, words).actor for words in ("not been necessary", "overstepped", "no violation")]
    assert actors == ["applicant", "government", "separate opinion"]
    assert [c.text for c in found.components if c.main] == [component(found, "been a violation").text]
    types = [component(found, words).attributes["legal-type"] for words in ("little scope", "been a violation")]
    assert types == ["precedent", "decision"]


@pytest.mark.parametrize(
    "text",
    [
        "There is a misunderstanding that bus fares should be cut. That is not true.",
        "It is a myth that bus fares should be cut. The buses are already full.",
        "The mayor keeps telling us that bus fares should be cut. He is wrong, because the buses are already full.",
    ],
)
def test_a_view_that_is_denied_is_attacked_and_not_counted_for_the_writer(text):
    found = argora.mine(text)
    view = component(found, "fares should be cut")
    assert view.rejected and not view.main and view.actor != "author"
    assert any((link.type, link.target) == ("attack", view.id) for link in found.relations)
    texts = [text, "Bus fares should be cut."]
    summary = argora.summarize(texts, key_points=["Bus fares should be cut."], units="claims")
    assert [bool(response.matches) for response in summary.responses] == [False, True]


def test_a_reason_supports_its_claim():
    found = argora.mine("Fares should be cut, because wages have fallen.")
    assert [(link.source, link.type, link.target) for link in found.relations] == [("T2", "support", "T1")]


def test_a_block_quotation_is_not_the_courts_view():
    quoted = "5a. The notice said:\n“Accordingly I am satisfied that your objection must be dismissed.”\n6."
    found = argora.mine(APPEAL.replace("6.", quoted))
    assert component(found, "your objection").actor != "court" and not component(found, "your objection").main


def test_the_words_that_lead_in_to_a_list_are_no_claim():
    found = argora.mine("The Court should:\n(a) quash the order; and\n(b) award the claimant her costs.")
    assert found.components and not any(re.fullmatch(r"(The )?Court should:?", c.text) for c in found.components)


def test_a_long_text_is_zoned_in_parts_as_it_would_be_whole(monkeypatch):
    outline = text_of(Document("", STRASBOURG)).outline
    whole = load_zoner().zones(outline)
    monkeypatch.setattr("argora._models.taggers.zoner._WORDS_AT_ONCE", 17)
    parts = load_zoner().zones(outline)
    assert (parts.actors, parts.types) == (whole.actors, whole.types) and len(set(whole.actors)) > 2


@pytest.mark.parametrize("sentence", ["The fee rose again in May. ", "and so on "])
def test_an_endless_paragraph_is_read_in_bounded_parts_that_lose_no_word(sentence):
    document = Document("", sentence * 900)
    text = text_of(document)
    assert max(map(len, text.rows)) <= 1000 and text.words == document.tokens(0, len(document.text))
    assert "." not in sentence or all(words[-1] == "." for words, _ in text.outline.paragraphs)
