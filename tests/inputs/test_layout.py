import textwrap
from itertools import pairwise

import pytest

from argora._records.documents import Document
from argora._text.layout import paragraphs, reflowed, sentence_starts

PARAGRAPHS = [
    "The Law",
    "12. The applicant complained that the proceedings had lasted too long, and that the Regional Court had failed "
    "to give reasons for refusing to hear the witnesses whom she had named. She relied on Article 6.",
    "13. The Government contested that argument. They said that the delay was of the applicant's own making, since "
    "she had asked for the hearing to be put off on four occasions.",
]


def texts(text):
    return [" ".join(text[start:end].split()) for start, end in paragraphs(Document("", text))]


@pytest.mark.parametrize("width", [45, 72, 100, 1000])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_paragraphs_do_not_depend_on_wrapping(width, between, line_end):
    text = between.join(textwrap.fill(paragraph, width) for paragraph in PARAGRAPHS).replace("\n", line_end)
    assert texts(text) == PARAGRAPHS
    assert len(reflowed(Document("", text)).text) == len(text)


def test_lists_stay_apart_and_a_broken_citation_is_joined():
    assert texts("flour\nsugar\ntwo eggs") == ["flour", "sugar", "two eggs"]
    assert texts("See Smith v. Spain, no.\n123/96.\nIt was so.") == ["See Smith v. Spain, no. 123/96.", "It was so."]


def test_double_spacing_is_wrapping_and_ordinary_words_end_sentences():
    assert texts(textwrap.fill(PARAGRAPHS[1], 60).replace("\n", "\n\n"))[0].endswith("on Article 6.")
    assert texts("No.\nWhat would you change?") == ["No.", "What would you change?"]
    assert sentence_starts("We should fund the arts. They matter to us.") == [25]


@pytest.mark.parametrize(
    "sentence",
    [
        "See Smith v. U.K., no. 33985/96, § 71, and Art. 8, paragraphs (a) and (b).",
        "27. It relied on Gorou v. Greece (no. 2) ([GC], no. 12686/03, 20 March 2009) and on Article 5 (1) (c).",
        "That is settled (see Doe v. Roe, 123 F.3d 456, 460 (9th Cir. 1997). Cf. Ames v. Hall, ibid., p. 4).",
        "Mr. Hale cited R. v. Brown [1994] 1 A.C. 212, at para. 14, and s. 47 of the Act.",
    ],
)
def test_a_citation_does_not_end_a_sentence(sentence):
    text = f"The point is not new. {sentence} The Court agrees."
    found = [text[a:b].strip() for a, b in pairwise([0, *sentence_starts(text), None])]
    assert found == ["The point is not new.", sentence, "The Court agrees."]
