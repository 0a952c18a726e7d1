from hypothesis import given
from hypothesis import strategies as st

from argora._explaining.words import keep_words
from argora._text.words import word_spans


def test_words_keep_their_apostrophes_hyphens_and_accents():
    text = "Don't re-open the cafe\u0301s, 房租 🚌!"
    assert [text[a:b] for a, b in word_spans(text)] == ["Don't", "re-open", "the", "cafe\u0301s", "房", "租", "🚌"]


def test_deleting_words_leaves_no_stray_spaces():
    text = "Buses are very late, often."
    assert keep_words(text, word_spans(text), [True, True, False, True, False]) == "Buses are late,."


@given(st.text())
def test_spans_are_ordered_and_keeping_all_changes_nothing(text):
    spans = word_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert keep_words(text, spans, [True] * len(spans)) == text
