from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from argora._inputs.corpora.tags import tag_set
from argora._models.taggers.bilstm_inputs import Architecture
from argora._models.taggers.bilstm_tagger import BiLSTMTagger
from argora._models.taggers.tagger import Task
from argora._models.taggers.viterbi import Chain
from argora._models.taggers.word_vectors import ListedVectors
from argora._training.tagger.attention import ContextAttention, WordAttention
from argora._training.tagger.crf import CRF
from argora._training.tagger.network import BiLSTM, TaggerNetwork

TAGS = tag_set(["claim", "premise"])
FUNCTIONS = {"linear": lambda x: x, "sigmoid": lambda x: 1 / (1 + np.exp(-x)), "tanh": np.tanh}
SEQUENCES = [["We", "say", "NO", "to", "3.5", "x" * 40], ["é"], ["say", "房租", "we", "A4"]]
VECTORS = ListedVectors(["we", "say", "no"], np.random.default_rng(0).normal(size=(4, 6)).astype(np.float16))


def randomised(module):
    torch.manual_seed(0)
    for weight in module.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return module.eval()


def enumerated(crf, scores):
    """Every legal path with its probability."""
    start, transitions, end = (weight.detach().numpy() for weight in (crf.start, crf.transitions, crf.end))
    weights = {}
    for path in product(range(len(TAGS)), repeat=len(scores)):
        names = ["O", *(TAGS[tag] for tag in path)]
        if all(names[i][0] != "I" or names[i][2:] == names[i - 1][2:] for i in range(1, len(names))):
            steps = sum(transitions[path[i - 1], path[i]] for i in range(1, len(path)))
            weights[path] = np.exp(start[path[0]] + steps + end[path[-1]] + scores[range(len(path)), path].sum())
    return {path: weight / sum(weights.values()) for path, weight in weights.items()}


def test_the_crf_agrees_with_enumerated_paths():
    crf, scores = randomised(CRF(TAGS)), 2 * torch.randn(3, 4, len(TAGS))
    tags, lengths = torch.tensor([[1, 2, 3, 4], [3, 0, 0, 0], [0, 1, 2, 0]]), torch.tensor([4, 1, 3])
    losses, chain = crf(scores, tags, lengths), Chain(*(part.detach().numpy() for part in crf.chain()))
    for row, length in enumerate(lengths.tolist()):
        theirs = scores[row, :length].numpy()
        paths = enumerated(crf, theirs)
        assert losses[row].item() == pytest.approx(-np.log(paths[tuple(tags[row, :length].tolist())]), abs=1e-4)
        assert tuple(chain.best_path(theirs)) == max(paths, key=paths.get)
        marginals = [[sum(p for path, p in paths.items() if path[i] == t) for t in range(5)] for i in range(length)]
        np.testing.assert_allclose(chain.marginals(theirs), marginals, atol=1e-5)
    alone = [scores[row, :length].numpy() for row, length in enumerate(lengths.tolist())]
    together = np.concatenate(alone), lengths.tolist()
    assert chain.best_path(*together) == [tag for theirs in alone for tag in chain.best_path(theirs)]
    np.testing.assert_array_equal(chain.marginals(*together), np.concatenate(list(map(chain.marginals, alone))))


@pytest.mark.parametrize("activation", FUNCTIONS)
def test_word_attention_is_equation_1(activation):
    layer, x = randomised(WordAttention(5, activation)), torch.randn(1, 4, 5)
    weight, bias = layer.weight.detach().numpy(), layer.bias.detach().numpy()
    expected = [FUNCTIONS[activation](token @ weight + bias).mean() for token in x[0].numpy()]
    np.testing.assert_allclose(layer(x, torch.tensor([4]))[0].detach(), expected, atol=1e-5)


@pytest.mark.parametrize("activation", FUNCTIONS)
def test_context_attention_is_equation_2_on_sequences_padded_on_the_left(activation):
    layer, x = randomised(ContextAttention(7, activation)), torch.randn(2, 4, 5)
    x[1, 2:] = 0
    scores = layer(x, torch.tensor([4, 2])).detach()
    for row, length in enumerate((4, 2)):
        padded = np.vstack([np.zeros((7 - length, 5)), x[row, :length]])
        whole = FUNCTIONS[activation](padded.T @ layer.weight.detach().numpy() + layer.bias.detach().numpy()).T
        np.testing.assert_allclose(scores[row, :length], whole.mean(axis=1)[-length:], atol=1e-5)


def test_the_bilstm_is_pytorchs_bidirectional_one():
    ours, theirs, x = randomised(BiLSTM(3, 4)), torch.nn.LSTM(3, 4, bidirectional=True), torch.randn(2, 5, 3)
    theirs.load_state_dict(ours.ahead.state_dict() | {f"{n}_reverse": w for n, w in ours.back.state_dict().items()})
    torch.testing.assert_close(ours(x, torch.tensor([5, 3]))[1, :3], theirs(x[1, :3])[0])


def network_and_tagger(architecture):
    network = randomised(TaggerNetwork(architecture, VECTORS, "Weasyo", TAGS))
    weights = network.export() | VECTORS.tensors()
    return network, BiLSTMTagger(
        name="", architecture=architecture, task=Task(), tags=TAGS, alphabet="Weasyo", weights=weights
    )


@pytest.mark.parametrize("characters", ["none", "cnn", "lstm"])
@pytest.mark.parametrize(("attention", "activation"), [("none", "linear"), *product(["word", "context"], FUNCTIONS)])
def test_batches_change_nothing_and_the_export_agrees(characters, attention, activation):
    architecture = Architecture(attention=attention, activation=activation, characters=characters, units=5)
    network, tagger = network_and_tagger(replace(architecture, output="softmax", context_length=8))
    with torch.no_grad():
        (together, attended), exported = network(SEQUENCES), tagger.tag(SEQUENCES)
        for row, words in enumerate(SEQUENCES):
            alone = network([words])[0][0]
            torch.testing.assert_close(together[row, : len(words)], alone, atol=1e-5, rtol=1e-4)
            assert exported[row].tags == tagger.tag([words])[0].tags == [TAGS[tag] for tag in alone.argmax(dim=1)]
            np.testing.assert_allclose(tagger._network.read(SEQUENCES)[row][0], alone, atol=1e-4)
            np.testing.assert_allclose(exported[row].attention, attended[row, : len(words)], atol=1e-5)


def test_a_long_sequence_is_read_whole_through_windows():
    _, tagger = network_and_tagger(Architecture(attention="context", units=5, context_length=8))
    words = [word for _ in range(9) for sequence in SEQUENCES for word in sequence]
    whole, first, last = tagger.tag([words, words[:8], words[-8:]])
    assert len(whole.tags) == len(words)
    np.testing.assert_allclose(whole.attention[[0, -1]], [first.attention[0], last.attention[-1]], atol=1e-6)
    assert all(tag[0] != "I" or whole.tags[i][2:] == tag[2:] for i, tag in enumerate(whole.tags[1:]))
