import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from argora._publishing.small_groups import with_small_groups_hidden
from argora._records.key_points import KeyPoint
from argora._records.matches import Match
from argora._records.responses import Response
from argora._statistics.counting import count
from argora._statistics.groups import _fisher, _tests
from argora._statistics.shares import audited_share, share_of, weighted_share


def covers(share, truth):
    return share.interval[0] <= truth <= share.interval[1]


@pytest.mark.parametrize(("rate", "is_weighted"), [(0.02, False), (0.3, False), (0.3, True)])
def test_an_audit_corrects_a_biased_model_and_covers_the_truth(rate, is_weighted):
    rng = np.random.default_rng(0)
    true = rng.random(3000) < rate
    scores = np.where(true, rng.beta(6, 2, 3000), rng.beta(1, 4, 3000))
    weights = rng.lognormal(0.5 * true, 0.4) if is_weighted else np.ones(3000)
    truth, samples = np.average(true, weights=weights), [rng.choice(3000, 200, replace=False) for _ in range(400)]
    found = [audited_share(scores, weights, sample, true[sample]) for sample in samples]
    assert np.mean([share.share for share in found]) == pytest.approx(truth, abs=0.004)
    assert np.mean([covers(share, truth) for share in found]) >= 0.93
    plain = [weighted_share(true[sample], weights[sample]) for sample in samples]
    assert rate < 0.1 or sum(np.ptp(s.interval) for s in found) < 0.8 * sum(np.ptp(s.interval) for s in plain)


def test_a_useless_model_costs_an_audit_nothing_and_a_tiny_sample_is_none():
    sample, labels = np.arange(100), np.arange(100) < 30
    found = audited_share(np.zeros(1000), np.ones(1000), sample, labels)
    assert (found.share, found.interval) == (0.3, pytest.approx(share_of(30, 100).interval, abs=0.001))
    assert audited_share(np.zeros(1000), np.ones(1000), sample[:29], labels[:29]) is None


def test_weighted_intervals_cover_the_population_that_was_sampled_unevenly():
    rng, hits = np.random.default_rng(0), []
    for _ in range(500):
        is_young = rng.random(400) < 0.1
        makes = rng.random(400) < np.where(is_young, 0.5, 0.1)
        hits.append(covers(weighted_share(makes, np.where(is_young, 5, 5 / 9)), 0.3))
    assert np.mean(hits) >= 0.93


@given(*[st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))] * 2)
def test_fishers_test_is_scipys(own, rest):
    assert _fisher(*own, *rest) == pytest.approx(fisher_exact([[k, n - k] for k, n in (own, rest)]).pvalue, rel=1e-6)


def grouped(sizes, made, points="a"):
    return [
        Response(
            id="",
            text="x",
            status="matched",
            groups={"g": name},
            matches=tuple(Match(p, 0, 1, 1) for p in made(name, n)),
        )
        for name, size in sizes.items()
        for n in range(size)
    ], [KeyPoint(id=p, text=p) for p in points]


def marks(responses, points):
    counted = count(points, responses)
    return {(p.id, name): s.differs for p in counted for name, s in p.groups["g"].items() if s.differs}


def test_a_difference_is_marked_only_if_it_outlasts_the_number_of_comparisons():
    def made(name, n):
        return "a" * (n < {"2025": 20, "2026": 36}[name])

    assert marks(*grouped({"2025": 100, "2026": 100}, made)) == {("a", "2025"): -1, ("a", "2026"): 1}
    assert marks(*grouped({"2025": 100, "2026": 100}, made, "abcdef")) == {}
    rng = np.random.default_rng(0)
    runs = (
        grouped(dict.fromkeys("vwxyz", 40), lambda *_: [p for p in "abcd" if rng.random() < 0.3], "abcd")
        for _ in range(60)
    )
    assert sum(bool(marks(*run)) for run in runs) <= 5


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [
        ({"x": 3, "y": 20, "z": 50}, "z"),
        ({"w": 6, "x": 6, "y": 20, "z": 50}, "yz"),
        ({"y": 10, "z": 50}, "yz"),
        ({"x": 9, "z": 50}, ""),
    ],
)
def test_no_small_group_can_be_worked_out_from_the_rest(sizes, shown):
    responses, points = grouped(sizes, lambda name, n: "a" * (n % 2))
    responses = with_small_groups_hidden(responses, 10)
    assert "".join(count(points, responses)[0].groups["g"]) == shown
    assert {response.groups["g"] for response in responses} - {"(hidden)"} == set(shown)


def test_a_few_heavy_weights_do_not_pass_for_a_difference():
    rng, false = np.random.default_rng(0), []
    for _ in range(2000):
        is_heavy = rng.random(600) < 0.05
        makes = rng.random(600) < np.where(is_heavy, 0.4, 0.02)
        ((chance, _),) = _tests(makes, np.where(is_heavy, 5, 0.8), {"a": slice(300), "b": slice(300, None)})
        false.append(chance <= 0.05)
    assert np.mean(false) <= 0.07
