"""The result of `explain`."""

import json
from dataclasses import asdict
from typing import Any

from argora._records.explanations import ExplanationData
from argora._reporting.explanation import explanation_page, in_notebook


class Explanation(ExplanationData):
    """The weight of each word of `text`, or of `key_point` if `side` is "key_point".

    With "shapley", `base` and the weights add up to `score`. With "tokens" they add up to `steps.similarity`, and
    `steps` leads from there to the score. `passage` is the start and end of the part of the text that scored best.
    `alignment` has each word of the key point, with the word of that passage that comes nearest to it.
    With your own score function there is no `passage`, `steps`, `matched` or `verdict`.
    """

    def to_dict(self) -> dict[str, Any]:
        """What `argora explain --json` prints."""
        return {"format": 1, **json.loads(json.dumps(asdict(self)))}

    def to_html(self) -> str:
        """A page with the shaded text and a bar for each word."""
        return explanation_page(self)

    def _repr_html_(self) -> str:
        return in_notebook(self.to_html(), 16 + 1.8 * min(len(self.words), 15))
