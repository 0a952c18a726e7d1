"""For a match in a mined document: the claim that holds it, and the premises offered for that claim."""

from collections.abc import Sequence
from typing import NamedTuple

from argora._records.arguments import Branch
from argora._records.matches import Match
from argora._records.responses import Response
from argora._reporting.argument_map import page_names
from argora._storage.runs import DOCUMENT_PAGES


class Place(NamedTuple):
    """`address` leads to the component in the page of documents."""

    branch: Branch
    page: int | None
    address: str


class PremiseIndex:
    def __init__(self, responses: Sequence[Response]) -> None:
        mined = [response.mined for response in responses if response.mined]
        self._homes = {
            id(d): (name, n)
            for n, (d, name) in enumerate(zip(mined, page_names(mined, DOCUMENT_PAGES), strict=True), start=1)
        }

    def address(self, response: Response) -> str:
        name, number = self._homes[id(response.mined)]
        return f"{name}#d{number}"

    def number(self, response: Response) -> int:
        return self._homes[id(response.mined)][1]

    def of(self, response: Response, match: Match) -> list[Place]:
        """The claim, then all that bears on it, directly or not. Nothing if the response was not mined."""
        if not (mined := response.mined):
            return []
        claims = [claim for claim in mined.claims if claim.start <= match.start < claim.end]
        return [
            Place(b, mined._page_of(b.component.start), f"{self.address(response)}-{b.component.id}")
            for b in mined._trees(claims)
        ]
