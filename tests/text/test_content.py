import pytest
from hypothesis import given
from hypothesis import strategies as st

import argora
from argora._text.content import content_of
from argora._text.masks import masked
from argora._text.non_answers import is_non_answer


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ('<div class="a">Fix <b>the</b> lift&nbsp;&amp; stairs</div>', "Fix the lift & stairs"),
        ("The cafÃ© isnâ€™t open", "The café isn’t open"),
        ("Fix it (https://example.org/a?b=1) soon, or ring 0161 496 0000", "Fix it soon, or ring"),
        ("Hi team,\nFix the lift.\n\nYours faithfully,\nA Tenant\nChair, Block B", "Fix the lift."),
        ("Fix the lift. Kind regards, Kim Tenant", "Fix the lift."),
        ("Thank you for the chance to comment, but it is late.", "but it is late."),
        ("Regards\nJo\nAlso the bins are never emptied", "Also the bins are never emptied"),
        ("Fix it.\nYours sincerely,\nJane Smith.", "Fix it."),
        ("Fix it.\nMany thanks\nMary Jones\nAshby School\n0161 496 0000", "Fix it."),
        ("Fix it. Regards, Ali Khan, 0161 496 0000", "Fix it."),
        ("Fix it.\nRegards\nKim\nP.S. Paint it", "Fix it. P.S. Paint it"),
    ],
)
def test_what_is_not_content(text, content):
    assert " ".join(content_of(text).text.split()) == content


@pytest.mark.parametrize(
    "text",
    [
        "Thank you for looking after my mother.",
        "I am writing in response to your consultation to object to the closure.",
        "I look forward to hearing from you about the mould that nobody has fixed.",
        "Dear Council please fix the potholes, they are awful.",
        "We need 20 mph road signs. Fix the 3 broken street lights. Bus 36 skips Mill Road",
        "Thanks,\nthe staff were great",
        "Dear prices, and poor service",
        "With regards to parking: R&D staff need <20 spaces, and >5 are empty.",
        "<script>alert(1)</script>",
        "Ça coûte très cher à São Paulo",
    ],
)
def test_what_is_content(text):
    assert content_of(text).text == text


PIECES = ["bus", "Late", " ", "\n", ".", "<p>", "</p>", "&amp;", "&#39;", "â€™", " a@example.org ", "!" * 20, "é", "<"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_every_word_leads_back_to_its_place_and_masking_changes_none(text):
    content = content_of(text)
    for place in (place for place in range(len(content.text)) if content.text.startswith("bus", place)):
        start, end = content.original(place, place + 3)
        assert text[start] + text[end - 1] == "bs" and content.own(start, end) == (place, place + 3)
    assert len(masked(text)) == len(text)


@pytest.mark.parametrize("sign", [" ", "!", ". ", "-="])
def test_a_long_run_of_signs_is_cut_short_before_anything_reads_it(sign):
    assert len(content_of(f"Buses are late{sign * 500_000}Fix it").text) < 30


def test_an_answer_with_markup_scores_and_is_explained_as_the_clean_one():
    clean, marked = "The bus isn't on time.", "<p>The <i>bus</i> isn&#39;t on time.</p>"
    summary = argora.summarize([clean, marked], key_points=["Buses are late"])
    (one,), (other,) = (response.matches for response in summary.responses)
    assert one.score == other.score
    assert [marked[start:end] for start, end, _ in other.words] == ["The", "bus", "isn&#39;t", "on", "time"]
    explained = argora.explain(2, run=summary)
    assert explained.score == pytest.approx(other.score, abs=1e-4)
    assert [(word.start, word.end) for word in explained.words] == [word[:2] for word in other.words]


@pytest.mark.parametrize(
    "text", ["I have no further comments, thanks", "Not stated", "[deleted]", "No particular views", "Nothing so far"]
)
def test_fillers(text):
    assert is_non_answer(text)


@pytest.mark.parametrize(
    "text", ["We have no say", "I got no response", "There's nothing here", "My nan", "£300", "You don't care"]
)
def test_answers_that_resemble_fillers(text):
    assert not is_non_answer(text)


@pytest.mark.parametrize(
    ("topic", "bare"),
    [("What went wrong?", "none"), ("Dislikes", "none"), ("Any other comments?", None), ("Q3", None), (None, None)],
)
def test_none_answers_only_some_questions(topic, bare):
    response = argora.summarize(["Nothing, really.", "The bus was late."], topic=topic).responses[0]
    assert (response.bare, response.answered) == (bare, bool(bare))
