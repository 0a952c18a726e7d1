import json
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product

import pytest

from argora import ArgoraError
from argora._inputs.corpora.brat import write_brat
from argora._inputs.corpora.reader import Corpus, read_corpus
from argora._models.taggers.loading import load_tagger
from argora._models.taggers.tagger import Task
from argora._progress import silent
from argora._records.documents import Document
from argora._training.tagger.recipe import TaggerRecipe
from argora._training.tagger.search import search
from argora._training.tagger.splits import fixed_split, folds
from argora._training.tagger.train import cross_validate, fit_tagger

SMALL = TaggerRecipe(batch_size=8, epochs=12, learning_rate=0.01).changed({"units": 16})
BRIEF = replace(SMALL, epochs=3)
ATTENTIONS = [{"attention": a, "activation": f} for a, f in product(["word", "context"], ["linear", "sigmoid", "tanh"])]


@pytest.fixture(scope="module")
def split(brat_corpus):
    return fixed_split(read_corpus([brat_corpus]))


def stopping_after(n_epochs):
    calls = iter(range(n_epochs))

    def progress(stage, *_):
        if "epoch" in stage.lower() and next(calls, None) is None:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(
    "settings",
    [
        *ATTENTIONS,
        {"attention": "none"},
        {"output": "softmax", "characters": "lstm"},
        {"characters": "none", "task": Task(name="claim", sequences="sentences")},
        {"attention": "context", "context_length": 12},
    ],
    ids=str,
)
def test_each_variant_learns_a_tiny_corpus(split, settings, tmp_path):
    figures = fit_tagger(split, SMALL.changed(settings), tmp_path, silent)["figures"]["test"]
    assert figures["model"]["span_f1"] > 0.9
    assert figures["model"]["weighted_f1"] > 0.97 > 0.8 > figures["majority"]["weighted_f1"]


def test_a_resumed_run_ends_as_an_unbroken_one_and_the_seed_matters(split, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit_tagger(split, BRIEF, tmp_path / "broken", stopping_after(2))
    resumed = fit_tagger(split, BRIEF, tmp_path / "broken", stopping_after(1))
    assert resumed == fit_tagger(split, BRIEF, tmp_path / "whole", silent)
    assert resumed["digest"] != fit_tagger(split, replace(BRIEF, seed=1), tmp_path / "other", silent)["digest"]


def test_training_stops_early_and_keeps_its_best_epoch(split, tmp_path):
    record = fit_tagger(split, replace(SMALL, batch_size=1, epochs=50, patience=4), tmp_path, silent)
    assert len(record["losses"]) == record["best_epoch"] + 4 < 50
    assert record["figures"]["dev"]["model"]["weighted_f1"] == pytest.approx(max(record["dev_scores"]), abs=1e-5)


def test_a_folder_with_other_work_is_left_alone(split, tmp_path):
    fit_tagger(split, BRIEF, tmp_path / "model", silent)
    with pytest.raises(ArgoraError, match="differs from this one in: dropout"):
        fit_tagger(split, replace(BRIEF, dropout=0.1), tmp_path / "model", silent)
    with pytest.raises(ArgoraError, match="differs from this one in: data"):
        fit_tagger(split._replace(train=split.train[1:]), BRIEF, tmp_path / "model", silent)
    rewrapped = [replace(document, text=document.text.replace("\n", " ")) for document in split.train]
    with pytest.raises(ArgoraError, match="differs from this one in: data"):
        fit_tagger(split._replace(train=rewrapped), BRIEF, tmp_path / "model", silent)
    with pytest.raises(ArgoraError, match="holds other files"):
        fit_tagger(split, BRIEF, tmp_path, silent)


def test_a_model_keeps_its_word_vectors(split, tmp_path):
    (tmp_path / "glove.txt").write_text("we 1 0\nconclude 0 1\nbecause -1 1\nunseen 2 2\n")
    record = fit_tagger(split, replace(SMALL, vectors=tmp_path / "glove.txt"), tmp_path / "model", silent)
    (tmp_path / "glove.txt").unlink()
    words = ["We", "conclude", "that", "the", "ban", "must", "end", "because", "traffic", "has", "doubled", "."]
    assert load_tagger(tmp_path / "model").tag([words])[0].tags[2:5] == ["O", "B-claim", "I-claim"]
    assert record["recipe"]["vectors"] == "glove.txt"


def test_two_annotations_of_one_text_stay_together():
    documents = [
        Document(f"{who}/{n}", f"Text{space}{n}") for who, space in (("a", " "), ("b", "\n")) for n in range(5)
    ]
    parts = {"a/0": "test", "b/0": "train"}
    for split in (
        *folds(Corpus(documents, {})),
        fixed_split(Corpus(documents, {})),
        fixed_split(Corpus(documents, parts)),
    ):
        texts = [{document.id[-1] for document in part} for part in split]
        assert all(texts)
        assert sum(map(len, texts)) == 5
    assert [fold.test[0].id for fold in folds(Corpus(documents, {}))] == [f"a/{n}" for n in range(5)]


def test_a_round_of_suggestions_only_adds_to_training(brat_corpus, split, tmp_path):
    write_brat([Document(str(n), f"Passage {n}") for n in range(30)], tmp_path)
    (tmp_path / "suggestions.json").write_text("{}")
    corpus = read_corpus([brat_corpus, tmp_path])
    assert fixed_split(corpus)[1:] == split[1:]
    assert [len(fold.train) for fold in folds(corpus)] == [38] * 10


def test_a_format_1_round_of_suggestions_opens_as_training_data(root, brat_corpus, split):
    corpus = read_corpus([brat_corpus, root / "tests/fixtures/suggestions-format-1"])
    assert fixed_split(corpus)[1:] == split[1:]
    assert len(fixed_split(corpus).train) == len(split.train) + 3


def places_in(value):
    """The path of keys to everything in a JSON value."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return {(), *((key, *rest) for key, inner in items for rest in places_in(inner))}


def test_cross_validation_tests_on_each_document(root, split, tmp_path):
    summary = cross_validate(folds(Corpus(split.train[:3], {})), BRIEF, tmp_path, silent)
    assert [fold["documents"] for fold in summary["folds"]] == [[document.id] for document in split.train[:3]]
    scores = [fold["model"]["accuracy"] for fold in summary["folds"]]
    assert summary["mean"]["model"]["accuracy"] == pytest.approx(sum(scores) / 3)
    files = root / "tests/fixtures/folds-format-1.json", tmp_path / "folds.json"
    stored, written = (places_in(json.loads(file.read_text())) for file in files)
    assert stored <= written


def test_workers_and_interruptions_do_not_change_a_search(brat_corpus, split, command, tmp_path):
    fixed, recipe = {"units": 8}, TaggerRecipe(epochs=2).changed({"units": 8})
    with pytest.raises(KeyboardInterrupt):
        search(split, recipe, fixed, 4, tmp_path / "alone", stopping_after(3))
    shutil.copytree(tmp_path / "alone", tmp_path / "shared")
    alone = search(split, recipe, fixed, 4, tmp_path / "alone", silent)["trials"]

    arguments = [
        "train",
        "tagger",
        brat_corpus,
        "--search",
        4,
        "--lstm-units",
        8,
        "--epochs",
        2,
        "--out",
        tmp_path / "shared",
    ]
    with subprocess.Popen([sys.executable, "-m", "argora", *map(str, arguments)], stdout=subprocess.DEVNULL) as other:
        shared = json.loads(command(*arguments, "--json").stdout)["trials"]
    assert other.returncode == 0
    assert shared == alone
    assert {trial["attention"] for trial in alone} == {"none", "word", "context"}
    assert {trial["units"] for trial in alone} == {8}
    assert load_tagger(tmp_path / "shared").digest == load_tagger(tmp_path / "alone" / alone[0]["model"]).digest

    more = search(split, recipe, fixed, 5, tmp_path / "alone", stopping_after(2))["trials"]
    assert sorted(trial["trial"] for trial in more) == [1, 2, 3, 4, 5]
    command("inspect", brat_corpus, "--model", tmp_path / "alone", "--out", tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count('title="Trial ') == 5
