"""What a text says, which is all that is screened, compared and scored."""

import re
from functools import lru_cache

from argora._text.edited import Edited
from argora._text.letters import formalities
from argora._text.markup import without_markup
from argora._text.masks import MASK, contact_details, with_masks

_MASKS = re.compile(rf" ?(?:[(<]{MASK}+[)>]|{MASK}+)")
_RUN = re.compile(r"[\W_]{12,}")


@lru_cache(maxsize=1 << 16)
def content_of(text: str) -> Edited:
    """Without markup, links, contact details or a letter's formalities, and with long runs of signs cut short.

    A masked text therefore has the same content as before it was masked.
    """
    plain = without_markup(text)
    hidden = with_masks(plain.text, contact_details(plain.text))
    edits = [(*found.span(), "") for found in _MASKS.finditer(hidden)] if MASK in hidden else []
    content = plain.with_edits([*edits, *((*span, "") for span in formalities(hidden))])
    return content.with_edits(edit for run in _RUN.finditer(content.text) for edit in _shortened(run))


def _shortened(run: re.Match[str]) -> list[tuple[int, int, str]]:
    """Its two ends are kept, since they close what comes before and open what comes after."""
    middle = run[0][3:-2]
    return [(run.start() + 3, run.end() - 2, "\n\n" if middle.count("\n") > 1 else "\n" if "\n" in middle else " ")]
