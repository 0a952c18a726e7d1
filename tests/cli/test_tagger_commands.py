import json
import os
import shutil

import pytest

from argora._inputs.corpora.reader import read_corpus

FAMILIAR = "We conclude that the ban must end because traffic has doubled. Minutes were circulated to members."
STRANGE = {
    "uncertainty": "Schools should open later, children sleep badly, the fine was unlawful and no notice was given.",
    "attention": "Seven purple herons waded past some quiet marshes, whistling softly until dawn.",
}


@pytest.fixture(scope="module")
def base_install(tmp_path_factory):
    """An environment in which the training packages cannot be imported."""
    folder = tmp_path_factory.mktemp("hidden")
    hidden = dict.fromkeys(["torch", "transformers", "optuna"])
    (folder / "sitecustomize.py").write_text(f"import sys\nsys.modules.update({hidden})\n")
    return {"PYTHONPATH": os.fspath(folder)}


def test_a_saved_tagger_scores_as_it_did_in_training_without_torch(brat_corpus, tagger_folder, command, base_install):
    record = json.loads((tagger_folder / "training.json").read_text())
    done = command("evaluate", "tagger", brat_corpus, "--model", tagger_folder, "--json", **base_install)
    figures = json.loads(done.stdout)
    assert figures["documents"] == len(record["data"]["test"]["documents"]) == 2
    assert record["figures"]["test"]["model"].items() <= figures.items()
    assert figures["span_f1"] > 0.9 > figures["majority"]["accuracy"]
    assert "argora[train]" in command("train", "tagger", brat_corpus, "--out", "x", status=2, **base_install).stderr


def test_converted_documents_are_known_and_score_the_same(brat_corpus, tagger_folder, command, tmp_path):
    command("convert", brat_corpus, "--out", tmp_path / "all.conll")
    command("convert", tmp_path / "all.conll", "--out", tmp_path / "brat")
    corpora = (brat_corpus, tmp_path / "all.conll", tmp_path / "brat")
    assert len({command("evaluate", "tagger", corpus, "--model", tagger_folder).stdout for corpus in corpora}) == 1


def test_a_format_1_tagger_opens(root, brat_corpus, command):
    done = command("evaluate", "tagger", brat_corpus, "--model", root / "tests/fixtures/tagger-format-1", "--json")
    assert json.loads(done.stdout)["span_f1"] > 0.9


def test_a_format_1_search_goes_on(root, brat_corpus, command, tmp_path):
    folder = shutil.copytree(root / "tests/fixtures/tagger-format-1", tmp_path / "search")
    (earlier,) = json.loads((folder / "search.json").read_text())["trials"]
    settings = "--lstm-units 8 --batch-size 4 --epochs 12 --attention context --activation tanh --context-length 24 "
    settings += "--character-width 4 --characters lstm --output crf --learning-rate 0.01 --search 2 --json"
    vectors = root / "tests/fixtures/word-vectors.txt"
    done = command("train", "tagger", brat_corpus, "--out", folder, "--vectors", vectors, *settings.split())
    trials = {trial["trial"]: trial for trial in json.loads(done.stdout)["trials"]}
    assert (sorted(trials), trials[1]["test"]) == ([1, 2], earlier["test"])


@pytest.mark.parametrize("method", ["uncertainty", "attention"])
def test_the_strange_passage_is_suggested_first_as_brat(tagger_folder, command, base_install, tmp_path, method):
    text = f"Heading\n{FAMILIAR}\n{STRANGE[method]}\n{FAMILIAR}\n"
    (tmp_path / "new.txt").write_text(text)
    arguments = ["suggest", tmp_path / "new.txt", "--model", tagger_folder, "--method", method, "--json"]
    passages = json.loads(command(*arguments, "--out", tmp_path / "one", **base_install).stdout)["passages"]
    assert [text[passage["start"] : passage["end"]] for passage in passages] == [STRANGE[method], FAMILIAR, "Heading"]
    document = read_corpus([tmp_path / "one"]).documents[1]
    assert [(span.label, document.text[span.start : span.end]) for span in document.spans] == [
        ("claim", "the ban must end"),
        ("premise", "traffic has doubled"),
    ]
    assert "not empty" in command(*arguments, "--out", tmp_path / "one", status=2).stderr
    again = command(*arguments, "--annotated", tmp_path / "one", "--out", tmp_path / "two", status=2)
    assert "No passage is left" in again.stderr


def test_passages_are_suggested_from_a_named_column_by_the_default_tagger(command, tmp_path):
    (tmp_path / "in.csv").write_text(f"before,after\n{FAMILIAR},Fares must fall because wages have stalled.\n")
    arguments = "suggest", tmp_path / "in.csv", "--model", "default", "--out", tmp_path / "out", "--json"
    assert "--text" in command(*arguments, status=2).stderr
    assert json.loads(command(*arguments, "--text", "after").stdout)["passages"][0]["text"].startswith("Fares")


def test_cue_words_come_with_what_they_signal(brat_corpus, tagger_folder, command, base_install, tmp_path):
    outputs = ["--out", tmp_path / "page.html", "--cues", tmp_path / "cues.md"]
    command("inspect", brat_corpus, "--model", tagger_folder, *outputs, **base_install)
    rows = [line.split(" | ") for line in (tmp_path / "cues.md").read_text(encoding="utf-8").splitlines()[2:]]
    assert [float(row[1]) for row in rows] == sorted((float(row[1]) for row in rows), reverse=True)
    assert all(f"**{row[0][2:]}**" in row[4].lower() for row in rows)
    assert "| may" not in [row[0] for row in rows]
    assert next(row for row in rows if row[0] == "| because")[3].startswith("premise in 100% of uses")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--label", "Evidence=premise"], "no label 'Evidence'. It has: Claim, Premise"),
        (["--label", "Claim"], "OLD=NEW"),
        (["--task", "claim", "--label", "Claim=O"], "no span to learn"),
        (["--task", "claim", "--label", "Claim=O", "--leave-one-out"], "no span to learn"),
        (["--fold", 11], "no fold 11"),
        (["--search", 2, "--leave-one-out"], "Add --fold"),
        (["--vectors", "missing.vec", "--search", 2], "Cannot read missing.vec"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(brat_corpus, command, tmp_path, arguments, cause):
    assert cause in command("train", "tagger", brat_corpus, "--out", tmp_path / "out", *arguments, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_damaged_model_is_refused(brat_corpus, tagger_folder, command, tmp_path):
    weights = shutil.copytree(tagger_folder, tmp_path / "copy") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"junk")
    assert "is damaged" in command("evaluate", "tagger", brat_corpus, "--model", weights.parent, status=2).stderr


def test_labels_that_the_model_lacks_are_named(tagger_folder, command, tmp_path):
    (tmp_path / "some.conll").write_text("We B-Claim\nsay B-Evidence\n")
    (tmp_path / "none.conll").write_text("We O\nsay B-Evidence\n")
    for name, status in (("some.conll", 0), ("none.conll", 2)):
        done = command("evaluate", "tagger", tmp_path / name, "--model", tagger_folder, status=status)
        assert "does not know Evidence" in done.stderr


def test_converting_never_loses_the_split(command, tmp_path):
    files = [tmp_path / "train.conll", tmp_path / "test.conll"]
    for file in files:
        file.write_text(f"{file.stem} B-X\n")
    command("convert", *files, "--out", tmp_path / "brat")
    assert read_corpus([tmp_path / "brat"]).parts == {"train/train-1": "train", "test/test-1": "test"}
    assert "lose the split" in command("convert", tmp_path / "brat", "--out", tmp_path / "one.conll", status=2).stderr
