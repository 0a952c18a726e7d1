import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from argora._keypoints.matching.coverage import Coverage
from argora._models.encoders.adapter import Adapted
from argora._models.encoders.encoder import Encoder, encoder_input
from argora._models.encoders.vectors import Vectors
from argora._models.matcher import load_matcher
from argora._training.transformer import encoder_folder


@pytest.fixture(scope="module")
def encoder():
    return load_matcher(None).encoder


def test_a_vector_does_not_depend_on_its_neighbours(encoder):
    texts = [f"The number {n} bus is late." for n in range(40)] + ["Rent"]
    assert encoder.encodings(texts)[7] == encoder.encodings([texts[7]])[0]


def test_the_graph_gives_its_publishers_vectors_and_nearly_so_in_integers(survey_rows):
    texts = [encoder_input(row["answer"]) for row in survey_rows[:60]]
    theirs = SentenceTransformer(str(encoder_folder())).encode(texts, normalize_embeddings=True)
    assert np.allclose(Encoder(Adapted({})).encode(texts), theirs, atol=1e-5)
    assert (Encoder(Adapted({}, int8=True)).encode(texts) * theirs).sum(axis=1).mean() > 0.99


def test_coverage_has_a_direction_and_is_the_sum_of_its_alignment(encoder):
    vectors, texts = Vectors(encoder), ["Traffic", "Time the traffic lights on the ring road"]
    words = vectors.with_words(texts)[1]
    coverage = Coverage(words, vectors.with_words([])[1])
    covered = coverage.of(words).meaning
    assert covered[1, 0] > covered[0, 1] + 0.1 and np.diag(covered) == pytest.approx(1, abs=0.02)
    weights, _, cosines = coverage.alignment(vectors.with_words(texts[:1])[1], 1)
    assert (weights.sum(), weights @ cosines) == pytest.approx((1, covered[0, 1]), abs=1e-5)


@pytest.mark.parametrize("text", ["Buses are late", "word " * 900 + "airport"])
def test_tokens_reach_the_end_and_add_up_to_the_vector(encoder, text):
    (tokens,) = encoder.tokens([text])
    assert max(end for _, end in tokens.spans) == len(text)
    assert tokens.vectors.sum(axis=0) == pytest.approx(encoder.encode([text])[0], abs=1e-4)
