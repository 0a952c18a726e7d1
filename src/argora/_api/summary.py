"""The result of `summarize`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from argora._api import run_folder
from argora._api.run_folder import SavedScorer
from argora._errors import ArgoraError
from argora._keypoints.campaigns import campaigns_in
from argora._keypoints.counting import check_strictness, count, decide
from argora._keypoints.groups import with_small_groups_hidden
from argora._keypoints.records import STATUSES, KeyPoint, Match, Response
from argora._keypoints.redacting import LIMITS, masked, redacted
from argora._keypoints.sampling import Sample
from argora._keypoints.scopes import Scope
from argora._keypoints.tally import Tally
from argora._keypoints.warnings import data_warnings
from argora._reporting.argument_map import map_pages
from argora._reporting.explanation import in_notebook
from argora._reporting.grounds import SOURCES
from argora._reporting.report import render_report
from argora._reporting.workbook import workbook_bytes
from argora._storage.results import Content

Folder = str | PathLike[str]


@dataclass(frozen=True, kw_only=True, repr=False)
class Summary:
    """Key points with their counts, largest first within each topic, and one response for each input row.

    `tagger` names the model that found the claims, if those were counted instead of sentences.
    """

    key_points: tuple[KeyPoint, ...]
    responses: tuple[Response, ...]
    warnings: tuple[str, ...]
    title: str | None
    strictness: float
    stances_given: bool
    model: str
    model_digest: str
    tagger: str | None = None
    tagger_digest: str | None = None
    redacted: bool = False
    min_group: int = 0
    version: str
    _scorers: Mapping[Scope, SavedScorer] = field(compare=False)

    @property
    def totals(self) -> dict[str, int]:
        """The rows, how many have each status, and the people who gave an answer."""
        statuses = Counter(response.status for response in self.responses)
        people = {response.author or index for index, response in enumerate(self.responses) if response.answered}
        by_status = {str(status): statuses[status] for status in STATUSES}
        return {"rows": len(self.responses), **by_status, "people": len(people)}

    def recount(self, strictness: float) -> "Summary":
        """The same key points counted at another strictness, from the stored scores. It needs no model."""
        strictness = check_strictness(strictness)
        responses = tuple(decide(r, strictness, (*r.matches, *r.near_misses), r.stance) for r in self.responses)
        points = count(self.key_points, responses, stances_given=self.stances_given)
        return replace(self, key_points=points, responses=responses, strictness=strictness)

    def for_publishing(self, *, redact: bool = False, min_group: int = 0) -> "Summary":
        """With contact details masked, and without the figures and names of groups of fewer than `min_group` people."""
        if not isinstance(min_group, Integral) or min_group < 0:
            raise ArgoraError(f"The smallest group to show must be a whole number, 0 or more, not {min_group!r}.")
        if not (redact or min_group):
            return self
        points, responses, changes = list(self.key_points), list(self.responses), dict[str, Any]()
        if redact:
            # A warning can quote the start of an address, which no longer looks like one. So those are made afresh.
            outdated = {*data_warnings(points, responses, stances_given=self.stances_given), LIMITS}
            points, responses = redacted(points, responses)
            found = [masked(warning) for warning in self.warnings if warning not in outdated]
            found += data_warnings(points, responses, stances_given=self.stances_given)
            scorers = {s._replace(topic=s.topic and masked(s.topic)): saved for s, saved in self._scorers.items()}
            changes = {"title": self.title and masked(self.title), "warnings": (*found, LIMITS), "_scorers": scorers}
        if min_group:
            responses = with_small_groups_hidden(responses, int(min_group), stances_given=self.stances_given)
        return replace(
            self,
            key_points=count(points, responses, stances_given=self.stances_given),
            responses=tuple(responses),
            redacted=self.redacted or bool(redact),
            min_group=max(self.min_group, int(min_group)),
            **changes,
        )

    def to_dict(self) -> dict[str, Any]:
        """The overview that summary.json holds. `pandas.DataFrame(summary.to_dict()["key_points"])` is a table."""
        return {
            "format": run_folder.FORMAT,
            "version": self.version,
            "title": self.title,
            "model": self.model,
            "model_digest": self.model_digest,
            "units": "claims" if self.tagger else "sentences",
            "tagger": self.tagger,
            "tagger_digest": self.tagger_digest,
            "strictness": self.strictness,
            "stances_given": self.stances_given,
            "weighted": self._is_weighted,
            "redacted": self.redacted,
            "min_group": self.min_group,
            "totals": self.totals,
            "warnings": list(self.warnings),
            "campaigns": list(map(asdict, campaigns_in(self.responses))),
            "key_points": [run_folder.key_point_record(point) for point in self.key_points],
        }

    def to_html(self) -> str:
        """The report: one page that loads nothing from elsewhere."""
        return render_report(self)

    def save(self, folder: Folder) -> None:
        """Write report.html, results.xlsx, summary.json, responses.jsonl and scorers.safetensors.

        Where claims were counted, also documents.html, to which the report links. An earlier run in the folder is
        replaced, unless one of its files has been edited since.
        """
        run_folder.write(Path(folder), self._files())

    def _files(self) -> dict[str, Content]:
        readable = {"report.html": self.to_html().encode(errors="replace"), "results.xlsx": workbook_bytes(self)}
        data = run_folder.data_files(self.to_dict(), self.responses, self._scorers)
        if mined := [response.mined for response in self.responses if response.mined]:
            readable |= map_pages(mined, f"Argora {self.version}, model {self.tagger}", stem=SOURCES)
        return {**readable, **data}

    @classmethod
    def load(cls, folder: Folder) -> "Summary":
        """Open what `save` or `argora summarize` wrote."""
        return cls(**run_folder.read_fields(Path(folder)))

    @property
    def _counts_documents(self) -> bool:
        return bool(self.tagger) and not any(response.author for response in self.responses)

    @property
    def _is_weighted(self) -> bool:
        return any(response.weight is not None for response in self.responses)

    def _sample(self) -> Sample:
        return Sample(Tally(self.responses, stances_given=self.stances_given))

    def _evidence(self) -> dict[str, list[tuple[Response, Match]]]:
        evidence: dict[str, list[tuple[Response, Match]]] = {point.id: [] for point in self.key_points}
        pairs = [(response, match) for response in self.responses for match in response.matches]
        for response, match in sorted(pairs, key=lambda pair: (-pair[1].score, pair[0].text, pair[0].id)):
            evidence[match.key_point].append((response, match))
        return evidence

    def __repr__(self) -> str:
        lines = [f"{point.people:6,} {point.share:4.0%}  {point.text}" for point in self.key_points]
        return "\n".join([f"Summary of {len(self.responses):,} rows: {len(lines)} key points", *lines])

    def _repr_html_(self) -> str:
        return in_notebook(self.to_html(), 40)
