"""Each method, for a few steps on a tiny encoder."""

import json
import random
import shutil
import sys
from dataclasses import replace
from importlib.util import find_spec
from itertools import groupby
from statistics import fmean

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import TfidfVectorizer

import argora
from argora._evaluation.matcher import matcher_figures
from argora._inputs.corpora.similarities import Similarity
from argora._models.cross_encoder import Wording, for_features, one_sequence
from argora._models.encoders.features import TextFeatures, pos_tagger
from argora._models.matcher import load_matcher
from argora._progress import silent
from argora._training.matcher import chain, cross_encoder, features, joint, steps
from argora._training.matcher.planning import Data
from argora._training.matcher.recipe import checked, read_recipe
from argora._training.matcher.siamese import contrastive_loss, labelled_pairs, pair_batches
from argora._training.matcher.stages import Siamese
from argora._training.matcher.steps import Bench
from argora._training.matcher.train import fit_matcher
from argora._training.matcher.unsupervised import damaged
from argora._training.transformer import Transformer

needs_spacy = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="spaCy's en_core_web_sm is not installed.")

QUICK = {"epochs": 6, "learning_rate": 5e-3, "batch_size": 18}
SIAMESE = {"method": "siamese", **QUICK}
TEXTS = ["My worry is buses", "Please look at libraries", "Code red", "Nobody has said this before"]
POINTS = ["Code red", "Code green", "Code blue"]
SCORED = [Similarity(a, b, float(a == b)) for a in TEXTS for b in TEXTS]


def plan(encoder, *stages):
    return checked({"encoder": str(encoder), "stages": list(stages)}, "The recipe")


def falls(losses):
    return fmean(losses[-len(losses) // 4 :]) < 0.9 * fmean(losses[: len(losses) // 4])


def test_the_contrastive_loss_is_the_papers_formula():
    left = torch.tensor([[1.0, 0.0]] * 4)
    right = torch.tensor([[4.0, 3.0], [4.0, 3.0], [0.0, 2.0], [0.0, 2.0]])  # Distances 0.2, 0.2, 1 and 1.
    labels = torch.tensor([1.0, 0.0, 1.0, 0.0])
    each = [contrastive_loss(left[[n]], right[[n]], labels[[n]], 0.5).item() for n in range(4)]
    assert each == pytest.approx([0.2**2, 0.3**2, 1, 0])
    assert contrastive_loss(left, right, labels, 0.5).item() == pytest.approx(fmean(each))


def test_an_epoch_holds_each_pair_once_and_few_distinct_texts(topics):
    batches = pair_batches(topics, Siamese(epochs=1), random.Random(0))
    assert sorted(p for batch in batches for p in batch) == sorted(p for t in topics for p in labelled_pairs(t))
    assert max(len({pair.text for pair in batch}) for batch in batches) <= 12


@pytest.mark.parametrize("n_topics", [4, 32, 100])
def test_batches_can_mix_topics(topics, n_topics):
    batches = pair_batches(topics, Siamese(epochs=1, topics_per_batch=n_topics), random.Random(0))
    assert sorted(p for batch in batches for p in batch) == sorted(p for t in topics for p in labelled_pairs(t))
    assert (len(batches), max(map(len, batches))) == (6, 32)
    assert fmean(len({pair.topic for pair in batch}) for batch in batches) > 2.5


def test_unshuffled_batches_go_through_one_key_point_after_another(topics):
    batches = pair_batches(topics, Siamese(epochs=2, shuffle=False), random.Random(0))
    epoch = [pair for batch in batches[:6] for pair in batch]
    assert batches[:6] == batches[6:]
    assert sorted(epoch) == sorted(p for t in topics for p in labelled_pairs(t))
    read = [point for point, _ in groupby((pair.topic, pair.key_point) for pair in epoch)]
    assert read == [(topic.topic, point.text) for topic in topics for point in topic.points]


def test_unshuffled_batches_cannot_mix_topics():
    with pytest.raises(argora.ArgoraError, match="needs `shuffle`"):
        plan("any", SIAMESE | {"shuffle": False, "topics_per_batch": 4})


def test_tsdae_deletes_six_words_in_ten_but_never_all():
    rng = random.Random(0)
    assert len(damaged("word " * 5000, 0.6, rng).split()) == pytest.approx(2000, abs=100)
    assert damaged("alone", 1, rng) == "alone"


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_a_text_reads_the_same_in_a_batch_as_the_library_reads_it_alone(tiny, kind):
    ours = Transformer.load(tiny(kind)).eval().means(TEXTS).detach()
    assert np.allclose(ours, SentenceTransformer(str(tiny(kind))).encode(TEXTS, batch_size=1), atol=1e-5)


@pytest.mark.parametrize("method", ["tsdae", "mlm", "simcse", "contrastive-tension", "sts", "argq"])
@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_a_first_stage_learns_and_changes_the_encoder(tiny, topics, tmp_path, kind, method):
    (stage,) = plan("", {"method": method, **QUICK, "epochs": 40}).stages
    material = chain.Material([], joint.texts_of(topics[:1]), SCORED, SCORED)
    assert falls(chain.run_stage(stage, tiny(kind), material, 40, Bench(0, tmp_path, silent)))
    before, after = (Transformer.load(folder).read(TEXTS)[TEXTS[0]] for folder in (tiny(kind), tmp_path))
    assert not torch.allclose(before, after, atol=0.05)


@pytest.mark.parametrize("method", ["siamese", "cross-encoder", "joint"])
def test_mixed_precision_computes_in_bfloat16_and_follows_the_full_loss(tiny, topics, tmp_path, method):
    def train(bfloat16):
        types = set()

        def note_type(module, inputs, output):
            if isinstance(module, torch.nn.Linear):
                types.add(output.dtype)

        recipe = plan(tiny("bert"), {"method": method, "epochs": 1, "bfloat16": bfloat16})
        with torch.nn.modules.module.register_module_forward_hook(note_type):
            record = fit_matcher(Data({"pairs": topics}), [], recipe, tmp_path / str(bfloat16), silent)
        return record["losses"][0], types

    (full, full_types), (mixed, mixed_types) = train(False), train(True)
    assert full_types == {torch.float32}
    assert torch.bfloat16 in mixed_types
    assert mixed == pytest.approx(full, rel=0.05)


@pytest.fixture
def lessons(monkeypatch):
    """The networks as training left them."""
    networks = []

    def learn(lesson, *rest):
        networks.append(lesson.network)
        return steps.learn(lesson, *rest)

    for module in (chain, cross_encoder, features, joint):
        monkeypatch.setattr(module, "learn", learn)
    return networks


@pytest.mark.parametrize(
    ("kind", "stages"),
    [
        ("roberta", [SIAMESE]),
        ("distilbert", [SIAMESE | {"rank": 4, "learning_rate": 2e-2, "epochs": 12}]),
        ("bert", [SIAMESE | {"epochs": 2}, {"method": "features", "kind": "tfidf", **QUICK}]),
        pytest.param("bert", [SIAMESE | {"epochs": 2}, {"method": "features", **QUICK}], marks=needs_spacy),
        ("bert", [{"method": "simcse"}, {"method": "joint", **QUICK, "epochs": 20, "learning_rate": 1e-2}]),
    ],
    ids=["full", "adapter", "tfidf", "pos", "joint"],
)
def test_a_saved_model_scores_as_the_trained_one_did_and_serves_every_task(
    tiny, topics, lessons, tmp_path, kind, stages
):
    record = fit_matcher(Data({"pairs": topics}), [], plan(tiny(kind), *stages), tmp_path, silent)
    assert falls(record["losses"][-1])
    saved = load_matcher(tmp_path)
    with torch.no_grad():
        vectors = (lessons[-1].encoder if stages[-1]["method"] == "joint" else lessons[0]).means(TEXTS)
        if saved.features:
            vectors = lessons[1](torch.hstack([vectors, torch.from_numpy(saved.features.of(TEXTS))])).tanh()
    assert np.allclose(saved.encoder.encode(TEXTS), torch.nn.functional.normalize(vectors), atol=1e-5)

    scores = argora.match(TEXTS[:2], POINTS, model=tmp_path)
    summary = argora.summarize(TEXTS[:2], key_points=POINTS, model=tmp_path, strictness=0.1)
    best = summary.responses[0].matches[0]
    assert best.score == pytest.approx(max(scores["1"].values()), abs=1e-4)
    explained = argora.explain("1", best.key_point, run=summary, model=tmp_path)
    assert explained.score == pytest.approx(best.score, abs=1e-4)
    assert all(word.weight for word in explained.words)
    assert np.allclose(saved.encoder.tokens(TEXTS)[0].vectors.sum(axis=0), saved.encoder.encode(TEXTS)[0], atol=1e-5)
    assert matcher_figures(saved, topics[:1], saved.calibration.strictness, silent)["ari"] is not None


def test_a_cross_encoder_scores_again_what_the_default_finds(tiny, topics, lessons, tmp_path):
    stage = {"method": "cross-encoder", "features": "tfidf", **QUICK, "epochs": 12}
    recipe, topics = plan(tiny("bert"), stage), [replace(topic, points=topic.points[:1]) for topic in topics]
    assert falls(fit_matcher(Data({"pairs": topics}), [], recipe, tmp_path, silent)["losses"][0])
    saved, (encoder, head) = load_matcher(tmp_path), lessons[0]
    pairs = [Wording(text, "Code red", "North") for text in TEXTS]
    with torch.no_grad():
        means = encoder.means([one_sequence(pair, saved.separator) for pair in pairs])
        trained = head(torch.hstack([means, torch.from_numpy(saved.features.of(list(map(for_features, pairs))))]))
    assert np.corrcoef(saved.cross_encoder.logits(pairs), trained[:, 0])[0, 1] == pytest.approx(
        1, abs=1e-6
    )  # It is calibrated.

    text, near, far = "My bus is never on time.", "Buses are unreliable.", "Cheese is tasty."
    ours, default = (argora.match([text], [near, far], model=model)["1"] for model in (tmp_path, None))
    assert ours["k2"] == default["k2"] < 0.02
    assert ours["k1"] != default["k1"]
    explained = argora.explain(
        "1", "k1", run=argora.summarize([text], key_points=[near, far], model=tmp_path), model=tmp_path
    )
    assert (explained.method, explained.score) == ("loo", pytest.approx(ours["k1"], abs=1e-4))
    assert explained.steps.point_terms == {
        "cross-encoder": pytest.approx(saved.cross_encoder.logits([Wording(text, near, "")])[0], abs=1e-3)
    }


def test_calibrating_a_cross_encoder_makes_its_mean_score_the_share_of_matches(tiny, topics, tmp_path):
    fit_matcher(
        Data({"pairs": topics[1:]}, topics[:1]), [], plan(tiny("bert"), {"method": "cross-encoder"}), tmp_path, silent
    )
    pairs = [Wording(*pair[:3]) for pair in labelled_pairs(topics[0])]
    logits = load_matcher(tmp_path).cross_encoder.logits(pairs)
    assert fmean(1 / (1 + np.exp(-logits))) == pytest.approx(1 / 3, abs=0.005)


@pytest.mark.parametrize("stop", ["Stage 1-mlm, training", "Stage 2-siamese, training", "Calibrating"])
def test_an_interrupted_run_resumes_to_the_same_model(tiny, topics, tmp_path, monkeypatch, stop):
    monkeypatch.setattr(steps, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    recipe, seen = plan(tiny("bert"), {"method": "mlm", **QUICK}, SIAMESE | {"epochs": 1}), []

    def train(name, progress):
        return fit_matcher(Data({"pairs": topics}), [], recipe, tmp_path / name, progress)

    def interrupt(stage, done, total):
        if stage == stop and done in (0, 4):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("resumed", interrupt)
    assert train("resumed", lambda stage, done, total: seen.append((stage, done))) == train("whole", silent)
    assert not [stage for stage, done in seen if stage.startswith("Stage") and stage <= stop and done <= 4]
    assert not (tmp_path / "resumed" / "stages").exists()


def test_one_topic_is_calibrated_on_answers_that_were_not_trained_on(tiny, topics, tmp_path):
    record = fit_matcher(Data({"pairs": topics[:1]}), [], plan(tiny("bert"), SIAMESE), tmp_path, silent)
    assert (record["held_out"], len(record["losses"][0])) == ("answers", 6 * 2)
    with pytest.raises(argora.ArgoraError, match="differs from this one in: data"):
        fit_matcher(Data({"pairs": topics}), [], plan(tiny("bert"), SIAMESE), tmp_path, silent)

    with (tmp_path / "encoder" / "model.onnx").open("r+b") as graph:
        graph.seek(-100, 2)
        graph.write(b"spoiled")
    with pytest.raises(argora.ArgoraError, match="is damaged"):
        argora.match(TEXTS, POINTS, model=tmp_path)


def test_no_epochs_only_calibrates_and_never_on_what_is_trained_on(tiny, topics, tmp_path):
    stages = SIAMESE | {"epochs": 1}, {"method": "features", "kind": "tfidf", "epochs": 1}
    with pytest.raises(argora.ArgoraError, match="They must differ"):
        fit_matcher(Data({"pairs": topics}, topics), [], plan(tiny("bert"), *stages), tmp_path / "a", silent)
    fit_matcher(Data({"pairs": topics}), [], plan(tiny("bert"), *stages), tmp_path / "a", silent)
    again = checked({"stages": [{"method": "joint", "epochs": 0}]}, "The recipe")
    fit_matcher(
        Data({"pairs": topics}, topics[:2]), [first := load_matcher(tmp_path / "a")], again, tmp_path / "b", silent
    )
    second = load_matcher(tmp_path / "b")
    assert np.array_equal(*(model.polarity(model.encoder.encode(TEXTS)) for model in (first, second)))
    assert first.calibration != second.calibration


def test_a_format_1_training_is_found_to_be_done(root, topics, tmp_path):
    folder = shutil.copytree(root / "tests/fixtures/matcher-training-format-1", tmp_path / "model")
    stored = json.loads((folder / "training.json").read_text())
    assert fit_matcher(Data({"pairs": topics}), [], read_recipe(str(folder / "recipe.toml")), folder, silent) == stored
    assert not (folder / "weights.safetensors").exists()


def test_tfidf_is_scikit_learns():
    ours = TextFeatures.fitted("tfidf", texts := [*TEXTS, "buses, buses and more buses", "My code"])
    assert np.allclose(ours.of(texts), TfidfVectorizer(vocabulary=ours.names).fit_transform(texts).toarray())


@needs_spacy
def test_a_tags_count_is_divided_by_its_highest_in_training():
    fitted = TextFeatures.fitted("pos", ["The buses and the trains are late", "Rents rose"])
    counted = dict(zip(fitted.names, fitted.of(["The bus is late"])[0], strict=True))
    assert (len(counted), counted["NOUN"], counted["AUX"], counted["NUM"]) == (17, 0.5, 1, 0)


def test_without_spacy_the_message_says_how_to_install_it(tiny, topics, tmp_path, monkeypatch):
    pos_tagger.cache_clear()
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(argora.ArgoraError, match="python -m spacy download en_core_web_sm"):
        fit_matcher(Data({"pairs": topics}), [], plan(tiny("bert"), SIAMESE, {"method": "features"}), tmp_path, silent)
    assert not any(tmp_path.iterdir())
