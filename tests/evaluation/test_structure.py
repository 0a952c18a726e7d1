import pytest

from argora._evaluation.structure import structure_figures
from argora._mining.texts import Marked
from argora._models.taggers.encoder_tagger import Found, Pointer


def found(first, last, label, link=None, **attributes):
    return Found(first, first, last, label, 1.0, attributes, link and Pointer(*link, 1.0), None, 0.0)


def test_a_link_needs_both_ends_and_its_relation():
    true = [Marked(0, 10, "claim", {"actor": "court"}, [])]
    true += [Marked(n, n + 10, "premise", {}, [(0, "support")]) for n in (10, 20, 30, 40)]
    said = [
        found(0, 10, "claim", actor="court"),
        found(10, 20, "claim", (0, "support")),
        found(20, 27, "premise", (0, "support")),
        found(30, 40, "premise", (0, "attack")),
    ]
    expected = {"relation_f1": 2 / 7, "relation_overlap_f1": 4 / 7, "actor_accuracy": 1}
    assert structure_figures([(true, said)]) == pytest.approx(expected)
    assert structure_figures([([Marked(0, 10, "claim", {}, [])], said)]) == {}


def test_attacks_and_flags_have_figures_of_their_own_and_a_stance_is_not_a_wrong_link():
    true = [
        Marked(0, 10, "claim", {"main": "true"}, []),
        Marked(10, 20, "claim", {"Stance": "For", "main": "unknown"}, []),
        Marked(20, 30, "premise", {}, [(1, "attack")]),
        Marked(30, 40, "premise", {}, [(1, "support")]),
    ]
    said = [
        found(0, 10, "claim", main="true"),
        found(10, 20, "claim", (0, "support"), Stance="For", main="true"),
        found(20, 30, "premise", (1, "attack"), main="true"),
    ]
    figures = structure_figures([(true, said)])
    assert [figures[name] for name in ("attack_f1", "relation_f1", "main_f1")] == pytest.approx([1, 2 / 3, 2 / 3])
