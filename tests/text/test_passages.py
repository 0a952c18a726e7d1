import pytest
from hypothesis import given
from hypothesis import strategies as st

from argora._text.passages import passages


def texts(text, *, parts):
    return [text[passage.start : passage.end] for passage in passages(text) if passage.is_part == parts]


@pytest.mark.parametrize(
    "sentence",
    [
        "See Smith v. U.K., no. 33985/96, § 71, and Art. 8, paragraphs (a) and (b).",
        "Dr. Jones charges £3.50 for approx. 2 hrs, e.g. on Main St. in town.",
        "Look at www.example.org/a.b for the U.S. figures.",
    ],
)
def test_abbreviations_end_no_sentence(sentence):
    assert texts(f"{sentence} Then stop.", parts=False) == [sentence, "Then stop."]


def test_two_statements_in_a_sentence_are_also_clauses():
    assert texts("Rent is too high and the buses are always late", parts=True) == [
        "Rent is too high",
        "the buses are always late",
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Fish and chips cost too much.",
        "Recycling needs to be expanded and improved.",
        "Cruelty laws need to exist and be enforced.",
        "More access to affordable and healthy food.",
    ],
)
def test_words_that_share_a_verb_or_a_noun_are_no_clauses(sentence):
    assert texts(sentence, parts=True) == []


@given(
    st.lists(
        st.sampled_from(["bus", "Rent", "is", "and", "but", ".", "!", "\n", ",", ";", "v.", "房租", "late"]),
        max_size=200,
    )
)
def test_no_word_is_lost(words):
    text = " ".join(words)
    found = passages(text)
    covered = {index for passage in found for index in range(passage.start, passage.end)}
    assert all(0 <= passage.start < passage.end <= len(text) for passage in found)
    assert all(index in covered for index, character in enumerate(text) if character.isalpha())


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Konsum (z.B. bei Kleidung) reduzieren, bzw. Obst, Reis und Brot verschenken.", []),
        ("Die Miete ist zu hoch und die Busse kommen zu spät.", ["Die Miete ist zu hoch", "die Busse kommen zu spät."]),
        ("房租太高，公交车总是晚点", ["房租太高", "公交车总是晚点"]),
    ],
)
def test_other_languages_are_not_cut_by_english_rules(text, parts):
    assert [text[start:end] for start, end, _ in passages(text)] == [text, *parts]
