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


@pytest.mark.parametrize("model", ["default", "fast"])
def test_a_vector_does_not_depend_on_its_neighbours(model):
    texts = [f"The number {n} bus is late{' again and again' * (n % 4)}." for n in range(80)] + ["Rent"]
    encoder = load_matcher(model).encoder
    assert encoder.encodings(texts) == [encoder.encodings([text])[0] for text in texts]


def test_the_fast_models_shortcut_gives_what_its_token_states_give():
    texts = [
        "Don't  close\tthe café, e.g. on 5th St",
        "公交车 is late [SEP] again\u200b",
        "",
        "word " * 900 + "airport",
    ]
    encoder = load_matcher("fast").encoder
    whole = Encoder(encoder.network, projection=load_matcher("fast").weights["words.weight"])
    (ours, our_words), (theirs, their_words) = (Vectors(own).with_words(texts) for own in (encoder, whole))
    assert np.allclose(ours, theirs, atol=1e-4) and (our_words.stems == their_words.stems).all()
    assert np.allclose(our_words.cosines(their_words), their_words.cosines(their_words), atol=0.03)


def test_the_strongest_window_and_the_nearest_words_are_those_of_the_plain_sums(encoder, survey_rows):
    vectors = Vectors(encoder)
    words, others = (vectors.with_words([row["answer"] for row in rows])[1] for rows in (survey_rows, survey_rows[:90]))
    weight = np.random.default_rng(0).normal(size=(5, words.windows().shape[1]))
    assert np.allclose(
        words.strongest(weight), np.maximum.reduceat(words.windows() @ weight.T, words.starts), atol=1e-4
    )
    _, best, has_stem = zip(*words.nearest(others), strict=True)
    assert best[1:] and np.allclose(np.hstack(best).T, np.maximum.reduceat(words.cosines(others), words.starts))
    assert (np.logical_or.reduceat(words.stems[:, None] == others.stems, words.starts) == np.hstack(has_stem).T).all()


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
