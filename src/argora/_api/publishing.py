"""A summary as it may be shown to others: masked, and without its small groups."""

from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING

from argora._errors import ArgoraError
from argora._keypoints.redacting import LIMITS, redacted
from argora._keypoints.small_groups import to_withhold, with_small_groups_hidden, withholding
from argora._keypoints.warnings import data_warnings
from argora._reading.sources import Notice, Source
from argora._text.masks import masked

if TYPE_CHECKING:
    from argora._api.summary import Summary


def with_min_group(summary: "Summary", fewest: int) -> "Summary":
    """The figures are counted before anything is withheld from the rows, so each still holds for its whole group."""
    if not isinstance(fewest, Integral) or fewest < 0:
        raise ArgoraError(f"The smallest group to show must be a whole number, 0 or more, not {fewest!r}.")
    if not fewest or (fewest <= summary.min_group and (summary.withheld_groups or summary.withheld_weights)):
        return summary
    fewest, given = int(fewest), summary.stances_given
    summary = summary._counted(tuple(with_small_groups_hidden(summary.responses, fewest, stances_given=given)))
    columns, weights = to_withhold(summary.responses, fewest, stances_given=given)
    return replace(
        summary,
        responses=tuple(withholding(response, columns, weight=weights) for response in summary.responses),
        min_group=max(summary.min_group, fewest),
        withheld_groups=tuple(columns),
        withheld_weights=weights,
        _weighted_topics=summary._topics() if weights else (),
    )


def with_redaction(summary: "Summary") -> "Summary":
    summary = _masked(summary, authors=True)
    return replace(summary, warnings=tuple(dict.fromkeys((*summary.warnings, LIMITS))), redacted=True, _folder=None)


def for_report(summary: "Summary", *, show_contacts: bool, show_ids: bool) -> "Summary":
    if show_contacts or summary.redacted:
        return summary
    shown = _masked(summary, authors=False)
    if not show_ids:
        return shown
    pairs = zip(shown.responses, summary.responses, strict=True)
    return replace(
        shown,
        responses=tuple(replace(r, id=masked(old.id), author=old.author and masked(old.author)) for r, old in pairs),
    )


def _masked(summary: "Summary", *, authors: bool) -> "Summary":
    points, responses = redacted(summary.key_points, summary.responses, authors=authors)
    # A document's name is often its author's.
    tables = {source.file for source in summary.sources}
    notices = tuple(Notice(masked(n.file) if n.file in tables else "A file", masked(n.text)) for n in summary._notices)
    # A warning can quote an id, or the start of an address. So those about the rows are made afresh.
    outdated = {*data_warnings(summary.key_points, summary.responses, stances_given=summary.stances_given)}
    outdated |= set(map(str, summary._notices))
    others = [masked(warning) for warning in summary.warnings if warning not in outdated]
    return replace(
        summary,
        key_points=tuple(points),
        responses=tuple(responses),
        title=summary.title and masked(summary.title),
        sources=tuple(map(_masked_source, summary.sources)),
        warnings=(*map(str, notices), *others, *data_warnings(points, responses, stances_given=summary.stances_given)),
        _notices=notices,
        _scorers={s._replace(topic=s.topic and masked(s.topic)): saved for s, saved in summary._scorers.items()},
        _weighted_topics=tuple(replace(t, topic=t.topic and masked(t.topic)) for t in summary._weighted_topics),
    )


def _masked_source(source: Source) -> Source:
    columns = {use: tuple(map(masked, names)) for use, names in source.columns.items()}
    return replace(source, file=masked(source.file), columns=columns, unread=tuple(map(masked, source.unread)))
