import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from argora._evaluation.tagger import scored, span_f1, token_figures

TAG = st.sampled_from(["O", "B-c", "I-c", "B-p", "I-p"])


@given(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=30))
def test_token_figures_are_scikit_learns(pairs):
    true, said = zip(*pairs, strict=True)
    expected = [accuracy_score(true, said), *(f1_score(true, said, average=mean) for mean in ("weighted", "macro"))]
    assert list(token_figures([true], [said]).values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("said", "exact", "half"),
    [
        ("B-c I-c I-c I-c O B-p", 1, 1),
        ("I-c I-c I-c I-c O I-p", 1, 1),
        ("O O B-c I-c O B-p", 0.5, 1),
        ("O O O B-c O B-c", 0, 0),
        ("B-c I-c B-c I-c O O", 0, 0.5),
    ],
)
def test_span_f1(said, exact, half):
    true = ["B-c", "I-c", "I-c", "I-c", "O", "B-p"]
    assert [span_f1([true], [said.split()], overlap) for overlap in (1, 0.5)] == [exact, half]


def test_the_baseline_says_the_commonest_tag():
    true = [["O", "O", "O", "B-c"]]
    assert scored(true, true)["majority"]["weighted_f1"] == pytest.approx(0.75 * 6 / 7)
