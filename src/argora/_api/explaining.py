"""Show which words decide a score."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from argora._api.explanation import Explanation
from argora._api.replay import Replay
from argora._api.summary import Folder, Summary
from argora._errors import ArgoraError
from argora._explaining.deletion import leave_one_out, lime, shapley
from argora._explaining.outcome import with_outcome
from argora._explaining.pair import PAIR_ROOM, ExplainedPair
from argora._explaining.verdict import verdict
from argora._explaining.words import Game, weighted_words
from argora._inputs.tables.cells import cell_text
from argora._keypoints.languages import Model, matcher_for
from argora._keypoints.matching.kinds import with_kinds
from argora._keypoints.matching.scope_answers import ScopeAnswers
from argora._models.encoders.vectors import Vectors
from argora._records.key_points import KeyPoint
from argora._records.responses import Scope, TopicKind
from argora._text.characters import valid_text
from argora._text.content import content_of
from argora._text.masks import MASK
from argora._text.passages import on_one_line
from argora._text.propositions import checked_kind
from argora._text.words import word_spans

Method = Literal["tokens", "loo", "lime", "shapley"]
Side = Literal["text", "key_point"]


_UNDER_THEME = "The theme has the score of this key point, which is under it."
_REDACTED = "The run scored this text before it was masked, so its score can differ."


def explain(
    text: str | int,
    key_point: str | None = None,
    *,
    topic: str | None = None,
    topic_kind: TopicKind | None = None,
    method: Method = "tokens",
    side: Side = "text",
    run: Summary | Folder | None = None,
    model: Model | None = None,
    score: Callable[[list[tuple[str, str]]], Iterable[float]] | None = None,
    seed: int = 0,
    samples: int | None = None,
) -> Explanation:
    """Weigh each word's part in the score of a text against a key point.

        argora.explain("My bus is never on time.", "Buses are unreliable.", method="shapley")

    Args:
        text: Any text. With `run`, also the id of a row.
        key_point: Any text. With `run`, the id or text of one of its points, or None for the nearest.
        topic: The question or proposition. A run knows its own.
        topic_kind: As for `summarize`.
        method: "tokens" (instant), "loo" (leave one out), "lime" or "shapley".
        side: Whose words to weigh: the "text" or the "key_point".
        run: A summary or its folder. The score is then the very one that the run gave.
        model: As for `summarize`. A run knows which bundled model it had.
        score: Your own model instead: a function from a list of (text, key point) pairs to their scores.
        seed: For the sampling of "lime" and "shapley".
        samples: How many variants of the text they score.
    """
    check_method(method, seed, samples)
    if side not in get_args(Side):
        raise ArgoraError(f'The side must be "text" or "key_point", not {side!r}.')
    if run is not None and (score or topic):
        raise ArgoraError("A run has its own topic and scores. Give no topic or score function with it.")
    text = str(text) if isinstance(text, int | np.integer) else text
    topic = cell_text(topic).strip() or None
    _check_words(text, "text")
    text, key_point = valid_text(text), valid_text(key_point) if isinstance(key_point, str) else key_point
    if run is not None:
        summary = run if isinstance(run, Summary) else Summary.load(run)
        return _explain_in_run(Replay(summary, model), text, key_point, method, side, seed, samples)
    if key_point is None:
        raise ArgoraError("Give a key point, or a run in which to find the nearest.")
    _check_words(key_point, "key point")
    if score is not None:
        return _explain_function(score, text, key_point, topic, method, side, seed, samples)

    matcher, notes = matcher_for([text], model)
    answers = ScopeAnswers(
        matcher,
        Vectors(matcher.encoder, PAIR_ROOM),
        Scope(topic, None),
        [content_of(text)],
        topic_kind=checked_kind(topic_kind),
    )
    if not answers.passages.texts:
        raise ArgoraError(f"There is nothing to explain: {text!r} says nothing that can be scored.")
    points = with_kinds([KeyPoint(id="k1", text=key_point)], matcher, answers.vectors)
    scorer = answers.scorer(answers.with_stances(points) if answers.is_proposition else points)
    pair = ExplainedPair(scorer, 0, answers.vectors, answers.texts[0], key_point)
    found = _explain_pair(pair, text, [key_point], topic, matcher.calibration.strictness, method, side, seed, samples)
    return replace(found, notes=(*found.notes, *notes))


def check_method(method: str, seed: int, samples: int | None) -> None:
    if method not in get_args(Method):
        raise ArgoraError(f"The method must be one of {', '.join(get_args(Method))}, not {method!r}.")
    if seed < 0 or (samples is not None and samples < 2):
        raise ArgoraError("The seed must not be negative, and there must be at least 2 samples.")


def pair_weights(pair: ExplainedPair, method: Method, side: Side, seed: int, samples: int | None) -> np.ndarray:
    if method == "tokens" and pair.vectors.encoder.has_tokens:
        return pair.text_tokens() if side == "text" else pair.key_point_tokens()
    game = Game(pair.text, pair.score_texts) if side == "text" else Game(pair.key_point, pair.score_key_points)
    return _by_deletion(game, method, seed, samples)


def _is_a_sum(pair: ExplainedPair) -> bool:
    return pair.vectors.encoder.has_tokens and not pair.scorer.matcher.cross_encoder


def _by_deletion(game: Game, method: Method, seed: int, samples: int | None) -> np.ndarray:
    if method in ("loo", "tokens"):
        return leave_one_out(game)
    return (lime if method == "lime" else shapley)(game, seed=seed, samples=samples)


def _check_words(text: object, name: str) -> None:
    if not isinstance(text, str) or not word_spans(text):
        raise ArgoraError(f"The {name} must be a string with at least one word, not {text!r}.")


def _explain_pair(
    pair: ExplainedPair,
    text: str,
    wordings: Sequence[str],
    topic: str | None,
    strictness: float,
    method: Method,
    side: Side,
    seed: int,
    samples: int | None,
) -> Explanation:
    notes: tuple[str, ...] = ()
    if method == "tokens" and not _is_a_sum(pair):
        method, notes = "loo", ('This model\'s score is no sum over tokens, so "loo" was used instead.',)
    weights = pair_weights(pair, method, side, seed, samples)
    words = weighted_words(pair.text if side == "text" else pair.key_point, weights)
    scores, steps, rival = pair.all_scores.max(axis=0).tolist(), pair.steps(), pair.rival()
    alignment, better = pair.alignment(), None if rival == pair.column else (wordings[rival], scores[rival])
    score, original = scores[pair.column], content_of(text).original
    spans = [original(word.start, word.end) if side == "text" else (word.start, word.end) for word in words]
    return Explanation(
        text=text,
        key_point=pair.key_point,
        topic=topic,
        method=method,
        side=side,
        score=score,
        words=tuple(replace(word, start=start, end=end) for word, (start, end) in zip(words, spans, strict=True)),
        base={"tokens": steps.similarity - float(weights.sum()), "shapley": 0.0}.get(method),
        passage=original(pair.passage.start, pair.passage.end),
        steps=steps,
        alignment=alignment,
        matched=round(score, 4) >= strictness,
        verdict=verdict(score, strictness, steps, words, alignment, better),
        notes=notes,
    )


def _explain_in_run(
    replay: Replay, name: str, key_point: str | None, method: Method, side: Side, seed: int, samples: int | None
) -> Explanation:
    rows = replay.find_responses(name, key_point)
    if rows and not any(row._is_scored for row in rows):
        kind = f"a bare “{rows[0].bare}”" if rows[0].answered else rows[0].status.replace("_", "-")
        raise ArgoraError(f"Row {rows[0].id} was not scored: it is {kind}.")
    text = rows[0].text if rows else name
    if rows and (claims := rows[0]._claims) is not None:
        if not claims:
            raise ArgoraError(f"Document {rows[0].id} was not scored: no claim was found in it.")
        text = "\n\n".join(on_one_line(text[start:end]) for start, end in claims)
    scopes = list(dict.fromkeys(row._scope for row in rows if row._is_scored) or replay.summary._scorers)
    wanted = {point.id for point in (replay.summary.key_points if key_point is None else replay.find_points(key_point))}
    options = [(scope, pair) for scope in scopes for id_, pair in replay.pairs(text, scope).items() if id_ in wanted]
    if not options:
        raise ArgoraError("The run did not compare these: no such key point shares this text's topic and stance.")
    if not options[0][1].is_scorable:
        raise ArgoraError(f"There is nothing to explain: {text!r} says nothing that can be scored.")

    def nearness(option: tuple[Scope, ExplainedPair]) -> tuple[float, float]:
        """Among points that it does not match, the nearest in subject, so that a rejected opposite is shown."""
        best = float(option[1].all_scores[:, option[1].column].max())
        return best * (best >= replay.summary.strictness), option[1].steps().same_point

    scope, pair = max(options, key=nearness)
    wordings = [point.text for point in replay.wordings(scope)]
    asked = [id_ for id_ in sorted(wanted) if replay.points[id_].topic in (None, scope.topic)]
    explanation = _explain_pair(
        pair, text, wordings, scope.topic, replay.summary.strictness, method, side, seed, samples
    )
    notes = ["This is the nearest key point."] * (key_point is None)
    notes += [_UNDER_THEME] * (pair.scorer.wordings[pair.column].id not in wanted)
    notes += ["Only the document's claims were scored, and only they are shown."] * bool(rows and rows[0].mined)
    notes += [_REDACTED] * (replay.summary.redacted and MASK in text)
    notes += ["No row of the run has this id or text, so it was scored as a new answer."] * (not rows)
    point = replay.points[asked[0] if (own := pair.scorer.wordings[pair.column].id) not in wanted else own]
    explanation = with_outcome(
        explanation, replay.summary.key_points, point, next((row for row in rows if row._scope == scope), None)
    )
    return replace(explanation, notes=(*explanation.notes, *notes))


def _explain_function(
    score: Callable[[list[tuple[str, str]]], Iterable[float]],
    text: str,
    key_point: str,
    topic: str | None,
    method: Method,
    side: Side,
    seed: int,
    samples: int | None,
) -> Explanation:
    notes: tuple[str, ...] = ()
    if method == "tokens":
        method, notes = "loo", ('"tokens" needs the inside of Argora\'s own model, so "loo" was used instead.',)
    varied = text if side == "text" else key_point

    def score_variants(variants: list[str]) -> Iterable[float]:
        return score([(variant, key_point) if side == "text" else (text, variant) for variant in variants])

    game = Game(varied, score_variants)
    weights = _by_deletion(game, method, seed, samples)
    whole = float(game(np.ones((1, game.n_words), dtype=bool))[0])
    return Explanation(
        text=text,
        key_point=key_point,
        topic=topic,
        method=method,
        side=side,
        score=whole,
        words=weighted_words(varied, weights),
        base=whole - float(weights.sum()) if method == "shapley" else None,
        notes=notes,
    )
