"""Put runs on one code frame side by side, as the waves of one survey."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from argora._api.summary import Folder, Summary
from argora._errors import ArgoraError
from argora._publishing.summaries import with_min_group
from argora._records.key_points import KeyPoint
from argora._records.responses import WAVE, Response
from argora._statistics.counting import check_countable, count, decide
from argora._statistics.waves import ONLY_IN_LAST_RUN, waves_in


def compare(runs: Mapping[str, Summary | Folder] | Sequence[Summary | Folder]) -> Summary:
    """One summary of several runs, each a wave with the counts that it has by itself. It needs no model.

        argora.compare({"2023": "results-2023", "2024": "results-2024"}).save("change")

    Give the earliest first. In a list, a run is called after its folder. Only the key points that all of them have
    are compared, at the last one's strictness, and those that only the last has are named in a warning.
    """
    if isinstance(runs, str | Path) or len(runs) < 2:
        raise ArgoraError("Give two runs or more to compare.")
    loaded = [
        r if isinstance(r, Summary) else Summary.load(r) for r in (runs.values() if isinstance(runs, Mapping) else runs)
    ]
    names = list(map(str, runs)) if isinstance(runs, Mapping) else _names(loaded)
    for name, run in zip(names, loaded, strict=True):
        _check_alike(name, run, loaded[-1])
    last, frames = loaded[-1], list(map(_frame, loaded))
    shared = {key: point for key, point in frames[-1].items() if all(key in frame for frame in frames)}
    if not shared:
        raise ArgoraError(
            "These runs have no key point in common. Count the later answers with the earlier run's code-frame.json "
            "as --key-points."
        )
    responses: list[Response] = []
    for number, (name, run, frame) in enumerate(zip(names, loaded, frames, strict=True), start=1):
        own = {frame[key].id: shared[key].id for key in shared}
        responses += _as_wave(run, name, number, own, last, len(responses))
    ids, waves = {point.id for point in shared.values()}, list(zip(names, frames, strict=True))
    points = [replace(p, parent=p.parent if p.parent in ids else None) for p in shared.values()]
    audits = {p.id: {n: audit for n, frame in waves if (audit := frame[key].audit)} for key, p in shared.items()}
    added = [f"“{p.name}” ({p.people:,})" for key, p in frames[-1].items() if key not in shared]
    warnings = [f"{ONLY_IN_LAST_RUN}{', '.join(added)}."] * bool(added)
    if any(len({getattr(frame[key].taught, "labels", 0) for frame in frames}) > 1 for key in shared):
        warnings.append("These runs were taught with different labels, which by itself can change a share.")
    if (order := waves_in(responses)) != names:
        raise ArgoraError(f"Give the earliest run first. By their names, the order is {', '.join(order)}.")
    if _differ_in_scale(loaded):
        responses = [response._with(rating=None) for response in responses]
        warnings.append("The ratings are left out, since these runs do not seem to have the same scale.")
    fewest = max(run.min_group for run in loaded)
    together = replace(
        last,
        key_points=tuple(points) if fewest else count(points, responses),  # To hide groups counts them.
        min_group=0,
        responses=tuple(responses),
        warnings=tuple(warnings),
        sources=tuple(source for run in loaded for source in run.sources),
        redacted=all(run.redacted for run in loaded),
        teaching=None,
        _scorers={},
        _notices=(),
        _folder=None,
        _index=None,
    )
    together = with_min_group(together, fewest)
    shown = {
        p.id: {name: audit for name, audit in audits[p.id].items() if name in p.waves} for p in together.key_points
    }
    counted = (replace(p, group_audits={WAVE: shown[p.id]} if shown[p.id] else {}) for p in together.key_points)
    return replace(together, key_points=tuple(counted))


def _differ_in_scale(runs: Sequence[Summary]) -> bool:
    """One step at the top may only be unused, as a 5 that nobody gave."""
    rated = ([r.rating for r in run.responses if r.rating is not None] for run in runs)
    tops = [max(ratings) for ratings in rated if ratings]
    return bool(tops) and max(tops) - min(tops) > max(1, max(tops) / 5)


def _names(runs: Sequence[Summary]) -> list[str]:
    for level in range(1, 3):
        names = [run._folder.parts[-level:][0] if run._folder else "" for run in runs]
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"Run {number}" for number in range(1, len(runs) + 1)]


def _check_alike(name: str, run: Summary, last: Summary) -> None:
    check_countable(run)
    if run.model_digest != last.model_digest:
        raise ArgoraError(
            f"{name} was scored by another model than the last run, which by itself changes the shares. Score both "
            "again with: argora recount RUN --rescore"
        )
    if any(WAVE in response.groups for response in run.responses):
        raise ArgoraError(f"{name} has waves already. Summarize all the files together, with --wave.")
    kinds = {(one._is_weighted, one.stances_given, one.tagger_digest) for one in (run, last)}
    if len(kinds) > 1:
        raise ArgoraError(f"{name} and the last run differ in whether they have weights or stances, or count claims.")


def _has_one_topic(run: Summary) -> bool:
    return len({response.topic for response in run.responses}) == 1


def _frame(run: Summary) -> dict[object, KeyPoint]:
    """By all that decides whom a point counts. A single question may be worded otherwise from year to year."""
    is_single = _has_one_topic(run)
    return {
        (p._wordings, p.kind, p.must_contain, p.never_contain, run.stances_given and p.stance, is_single or p.topic): p
        for p in run.key_points
    }


def _as_wave(run: Summary, name: str, number: int, ids: Mapping[str, str], last: Summary, first: int) -> list[Response]:
    """Its people are other people than those of any other run. An audit's sample holds only for its own run."""
    is_single, found = _has_one_topic(run), []
    for r in run.responses:
        scored = [replace(m, key_point=ids[m.key_point]) for m in (*r.matches, *r.near_misses) if m.key_point in ids]
        row = re.fullmatch(r"row (\d+)", r.author or "")
        own = r._with(
            id=f"{name}/{r.id}",
            author=f"row {first + int(row[1])}" if row else r.author and f"{r.author} #{number}",
            topic=last.responses[0].topic if is_single else r.topic,
            groups={**r.groups, WAVE: name},
            campaign=r.campaign and f"{name}/{r.campaign}",
            decisions={ids[id_]: label for id_, label in r.decisions.items() if id_ in ids},
            audit={},
        )
        found.append(decide(own, last.strictness, scored))
    return found
