"""What the requests for edits share."""

from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from argora._inputs.tables.cells import cell_text
from argora._storage.projects import Changes


def _tidied(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("needs at least one word")
    return " ".join(cell_text(text).split())


Wording = Annotated[str, Field(max_length=1000), AfterValidator(_tidied)]


class Outcome(NamedTuple):
    description: str
    changes: Changes


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")
