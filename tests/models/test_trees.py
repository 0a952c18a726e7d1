import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from argora._models.taggers.outline import OFFSETS, Paragraph, outline_of
from argora._models.taggers.trees import grow
from argora._models.taggers.windows import tight_windows

CLAIM, PREMISE = 0, 1
ESSAY_LIKE = np.array([[0, 0, 1], [1, 1, 0]])


def targets_for(n_spans):
    return outline_of([Paragraph(["word"] * n_spans, [0])]).place([(n, n + 1) for n in range(n_spans)]).targets


@given(st.integers(1, 40), st.integers(0, 10_000))
def test_links_form_trees_that_the_training_data_allows(n_spans, seed):
    rng = np.random.default_rng(seed)
    scores = (5 * rng.normal(size=shape) for shape in ((n_spans, 2), (n_spans, len(OFFSETS), 2), n_spans))
    trees = grow(*scores, targets_for(n_spans), ESSAY_LIKE)
    assert (trees.targets[trees.labels == CLAIM] == -1).all()
    for span in range(n_spans):
        for _ in range(n_spans):
            span = trees.targets[span] if span >= 0 else span
        assert span == -1


def test_a_sure_link_settles_a_doubtful_label():
    links = np.zeros((2, len(OFFSETS), 2))
    links[1, OFFSETS.tolist().index(-1), 1] = 6
    trees = grow(np.array([[4, 0], [0.3, 0]]), links, np.array([5, 0]), targets_for(2), ESSAY_LIKE)
    assert (trees.labels.tolist(), trees.targets.tolist(), trees.relations[1]) == ([CLAIM, PREMISE], [-1, 0], 1)


@given(st.integers(1, 5000))
def test_tight_windows_keep_each_token_once_and_waste_little(n_tokens):
    found = tight_windows(n_tokens, 254)
    assert [token for w in found for token in range(w.keep_start, w.keep_end)] == list(range(n_tokens))
    assert all(w.start <= w.keep_start < w.keep_end <= w.end <= w.start + 254 for w in found)
    assert sum(w.end - w.start for w in found) <= 1.36 * n_tokens
