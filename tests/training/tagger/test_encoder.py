import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch

import argora
from argora._inputs.corpora.brat import write_brat
from argora._inputs.corpora.reader import read_corpus
from argora._inputs.corpora.tags import tag_set
from argora._mining.texts import text_of
from argora._models.taggers.encoder_tagger import EncoderArchitecture, EncoderTagger
from argora._models.taggers.loading import load_tagger
from argora._models.taggers.tagger import Task
from argora._progress import silent
from argora._records.documents import Document, Relation, Span
from argora._training.tagger.encoder_examples import attributes_in, batches, example_of
from argora._training.tagger.encoder_network import EncoderNetwork
from argora._training.tagger.recipe import ENCODER_RECIPE
from argora._training.tagger.splits import Split
from argora._training.tagger.train import fit_tagger

SMALL = ("--network", "encoder", "--rank", 2, "--lstm-units", 16, "--batch-size", 60, "--learning-rate", 0.004)


@pytest.fixture(scope="module")
def documents(brat_corpus):
    """Each premise supports the claim before it, and each claim is the court's."""

    def linked(document):
        pairs = list(zip(document.spans[::2], document.spans[1::2], strict=True))
        links = [Relation(f"R{n}", "Supports", premise.id, claim.id) for n, (claim, premise) in enumerate(pairs)]
        spans = [span for claim, premise in pairs for span in (replace(claim, attributes={"ACTOR": "ECHR"}), premise)]
        return replace(document, spans=tuple(spans), relations=tuple(links))

    return list(map(linked, read_corpus([brat_corpus]).documents))


@pytest.fixture(scope="module")
def trained(documents, command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    write_brat(documents, folder / "corpus")
    command("train", "tagger", folder / "corpus", *SMALL, "--epochs", 4, "--out", folder / "model")
    return folder


def prepared(document):
    return example_of(text_of(document), Task())


def test_it_learns_spans_links_and_actors_and_the_saved_model_scores_the_same(trained, command):
    figures = json.loads((trained / "model/training.json").read_text())["figures"]["test"]["model"]
    assert min(figures[name] for name in ("span_f1", "relation_f1", "actor_accuracy")) > 0.9
    printed = json.loads(
        command("evaluate", "tagger", trained / "corpus", "--model", trained / "model", "--json").stdout
    )
    assert {name: printed[name] for name in figures} == figures
    found = argora.mine("We conclude that the fine was unlawful because traffic has doubled.", model=trained / "model")
    assert [(c.type, c.actor) for c in found.components] == [("claim", "court"), ("premise", None)]
    assert [(r.source, r.type, r.target) for r in found.relations] == [("T2", "support", "T1")]


def test_it_has_the_views_of_the_bilstm(trained, tagger_folder, command, tmp_path):
    models = "--model", trained / "model", "--model", tagger_folder
    command("inspect", trained / "corpus", *models, "--out", tmp_path / "page.html")
    assert all(name in (tmp_path / "page.html").read_text() for name in ("Encoder", "Word + sigmoid"))
    (tmp_path / "new.txt").write_text("We conclude that the ban must end because no notice was given to any of us.")
    command("suggest", tmp_path / "new.txt", "--model", trained / "model", "--out", tmp_path / "round")
    assert "claim 17 33\tthe ban must end" in (tmp_path / "round/1-new.ann").read_text()


def test_the_exported_network_computes_what_pytorch_does():
    """With random weights in every layer, and a paragraph that needs several windows."""
    torch.manual_seed(0)
    architecture, labels = EncoderArchitecture(rank=2, units=8), ["claim", "premise"]
    network = EncoderNetwork(architecture, labels, {}).eval()
    with torch.no_grad():
        for weight in (weight for weight in network.parameters() if weight.requires_grad):
            weight.copy_((weight + 0.05 * torch.randn_like(weight)).half())
        network.crf.transitions[2, 2] = -1
    weights = network.export() | {"allowed": np.ones((2, 3), dtype=np.float32)}
    tagger = EncoderTagger(
        name="", architecture=architecture, task=Task(), tags=tag_set(labels), weights=weights, passing=True, int8=False
    )
    example = prepared(
        Document("", "A title\n" + "Unquestionably, the fee is too high. It doubled. " * 30 + "\nSo no.")
    )
    (parse,) = tagger.parse([example.outline])
    placed = example.outline.place([(span.first, span.last) for span in parse.spans])
    with torch.no_grad():
        (words,), _ = network.read([example])
        scores, _, links, _ = network.judge(placed, words)
    assert len(parse.spans) > 5 and len(example.pieces[1].windows) > 1
    for span, (claim, premise), theirs in zip(parse.spans, scores.tolist(), links.softmax(dim=1), strict=True):
        lead = claim - premise if span.label == "claim" else premise - claim
        assert span.weights.sum() + span.context == pytest.approx(lead, abs=1e-3)
        choices = torch.cat([theirs[:-1].view(-1, 2).sum(dim=1), theirs[-1:]])
        assert span.link is None or (choices - span.link.score).abs().min() < 1e-4


def test_a_cut_document_keeps_every_span_and_forgets_only_links_across_the_cut(documents):
    whole = prepared(replace(documents[0], relations=(*documents[0].relations, Relation("R", "Attack", "T11", "T1"))))
    parts = [part for batch in batches([whole], 30, random.Random(0)) for part in batch]
    spans = [span for part in parts for span in part.spans]
    assert len(parts) > 2 and sum(part.n_words for part in parts) == whole.n_words
    assert (len(spans), sum(span.links is None for span in spans), sum(bool(span.links) for span in spans)) == (
        12,
        1,
        6,
    )


def test_a_speaker_is_learned_from_where_the_actor_is_named_and_an_unknown_value_from_nowhere():
    text = "The bank sued. The bank says that the bank is owed. It adds that time has run. Yes, said Judge Lee."
    said = [("the bank is owed", "party", "the_bank"), ("time has run", "party", "the_bank")]
    spans = [
        Span(words, "claim", ((text.index(words), text.index(words) + len(words)),), attributes)
        for words, voice, actor in [*said, ("Yes", "lower-court", "Judge_Lee")]
        for attributes in [{"voice": voice, "actor": actor, "rejected": "unknown"}]
    ]
    example = prepared(Document("", text, tuple(spans)))
    assert {place: voice for place, voice in enumerate(example.speakers) if voice} == {4: 1, 5: 1, 23: 2, 24: 2}
    assert list(attributes_in([example])) == ["voice"]


def test_an_interrupted_run_ends_as_an_unbroken_one(trained, documents, tmp_path):
    recipe = ENCODER_RECIPE.changed({"epochs": 2, "batch_size": 60}).starting_from(load_tagger(trained / "model"), {})
    split = Split(documents[:1], documents[1:2], [])

    def interrupt(stage, done, total):
        if stage.startswith("Epoch 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_tagger(split, recipe, tmp_path / "broken", interrupt)
    broken, whole = (fit_tagger(split, recipe, tmp_path / name, silent) for name in ("broken", "whole"))
    assert (broken["losses"], broken["digest"]) == (whole["losses"], whole["digest"])
    assert whole["dev_scores"][0] > 0.9


def test_options_of_the_other_network_are_refused(brat_corpus, command, tmp_path):
    for options in (("--network", "encoder", "--attention", "word"), ("--rank", 4)):
        assert (
            "is only for --network"
            in command("train", "tagger", brat_corpus, *options, "--out", tmp_path, status=2).stderr
        )
