from argora._mining.naming import View
from argora._mining.positions import positions_of
from argora._models.taggers.encoder_tagger import Found, Pointer

AUTHOR, COURT = View("author", "author"), View("court", "court")
CRITICS, TENANT, LANDLORD = (View("party", name) for name in ("critics", "the tenant", "the landlord"))
JUDGE = View("lower-court", "the judge")


def settle(*rows):
    """Each row is a view, and optionally a link and the probabilities of the span's attributes. Each is a sentence."""
    spans = []
    for n, (_, link, chances) in enumerate((*row, None, {})[:3] if len(row) == 1 else (*row, {})[:3] for row in rows):
        theirs = {name: {"true": chances.get(name, 0.01)} for name in ("main", "rejected")}
        theirs["Stance"] = {side: chances.get(side, 0.0) for side in ("For", "Against")}
        likely = {name: value for name, values in theirs.items() for value, p in values.items() if p > 0.5}
        pointer = link and Pointer(*link, 0.9)
        spans.append(Found(10 * n, 10 * n, 10 * n + 9, "claim", 1.0, likely, pointer, None, 0.0, theirs))
    main, rejected, links = positions_of(spans, [row[0] for row in rows])
    return main, rejected, {source: link[:2] for source, link in links.items()}


def test_a_denial_attacks_the_view_that_it_follows_even_if_it_was_read_as_support():
    for link in (None, (0, "support")):
        assert settle((CRITICS, None, {"rejected": 0.9}), (AUTHOR, link)) == ({1}, {0}, {1: (0, "attack")})


def test_the_thesis_is_the_writers_and_gathers_distant_claims():
    rows = [(CRITICS, None, {"main": 0.99}), *[(AUTHOR, None, {"For": 0.8})] * 40, (AUTHOR, None, {"main": 0.4})]
    main, _, links = settle(*rows, (AUTHOR,))
    assert main == {41} and links == dict.fromkeys(range(1, 41), (41, "support"))


def test_a_stance_closes_no_cycle():
    _, _, links = settle((CRITICS, None, {"rejected": 0.9, "Against": 0.9}), (AUTHOR, (0, "attack"), {"main": 0.9}))
    assert links == {1: (0, "attack")}


def test_a_holding_must_be_sure_unless_it_is_the_order_or_the_zoner_found_a_decision():
    decision = COURT._replace(legal_type="decision")
    rows = [(COURT, None, {"main": 0.6}), (decision,), (decision, None, {"main": 0.3}), *[(COURT,)] * 20]
    assert settle(*rows, (COURT, None, {"main": 0.55}))[0] == {2, 23}


def test_a_court_rejects_only_what_it_attacks_and_its_reasons_lead_to_the_next_holding():
    main, rejected, links = settle(
        (JUDGE, None, {"rejected": 0.9, "main": 0.9}),
        (TENANT, None, {"rejected": 0.9}),
        (LANDLORD, (1, "support")),
        (COURT, (0, "attack"), {"main": 0.9}),
        (COURT, None, {"For": 0.9}),
        (COURT, None, {"main": 0.9}),
    )
    assert (main, rejected, links) == ({3, 5}, {0}, {3: (0, "attack"), 4: (5, "support")})
