import numpy as np
import pytest

from argora._models.matcher import load_matcher


@pytest.fixture(scope="module")
def encoder():
    return load_matcher(None).encoder


def test_a_vector_does_not_depend_on_its_neighbours(encoder):
    texts = [f"The number {n} bus is late." for n in range(40)] + ["Rent"]
    assert np.array_equal(encoder.encode(texts)[7], encoder.encode([texts[7]])[0])


@pytest.mark.parametrize("text", ["Buses are late", "word " * 900 + "airport"])
def test_tokens_reach_the_end_and_add_up_to_the_vector(encoder, text):
    (tokens,) = encoder.tokens([text])
    assert max(end for _, end in tokens.spans) == len(text)
    assert tokens.vectors.sum(axis=0) == pytest.approx(encoder.encode([text])[0], abs=1e-4)
