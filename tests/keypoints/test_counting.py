import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from argora._records.key_points import KeyPoint
from argora._records.matches import Match
from argora._records.responses import Response
from argora._statistics.counting import count
from argora._statistics.shares import share_of


def response(author, *points):
    matches = tuple(Match(point, 0, 1, 0.9) for point in points)
    return Response(id="", text="x", status="matched" if points else "unmatched", author=author, matches=matches)


@given(st.integers(1, 5000).flatmap(lambda base: st.tuples(st.integers(0, base), st.just(base))))
def test_intervals_are_wilsons(people_and_base):
    theirs = binomtest(*people_and_base).proportion_ci(method="wilson")
    assert share_of(*people_and_base).interval == pytest.approx(tuple(theirs), abs=1e-5)


def test_a_parent_counts_each_person_of_its_subtree_once():
    points = [
        KeyPoint(id="a", text="A"),
        KeyPoint(id="b", text="B", parent="a"),
        KeyPoint(id="c", text="C", parent="b"),
    ]
    responses = [response("ann", "a", "b"), response("ann", "c"), response("bo", "c"), response(None)]
    counted = {p.id: (p.people, p.subtree_people, p.base) for p in count(points, responses)}
    assert counted == {"a": (1, 2, 3), "b": (1, 2, 3), "c": (2, 2, 3)}


@pytest.mark.parametrize(
    ("score", "sides", "doubts"),
    [(0.9, [1] * 6, ()), (0.45, [1] * 6, ("near_threshold",)), (0.9, [1, 1, -1, -1, -1, -1], ("other_side",))],
)
def test_a_doubtful_count_is_marked(score, sides, doubts):
    matches = (Match("k", 0, 1, score),)
    responses = [
        Response(id=str(n), text="x", status="matched", matches=matches, stance=side, _stance_is_inferred=True)
        for n, side in enumerate(sides)
    ]
    assert count([KeyPoint(id="k", text="A point", stance=1)], responses)[0].check == doubts
