"""Choose the model by the answers' language."""

from collections.abc import Iterable
from heapq import nsmallest
from os import PathLike
from typing import cast

from argora._errors import ArgoraError
from argora._models.hub import MULTILINGUAL
from argora._models.matcher import Matcher, load_matcher
from argora._models.own_encoder import TextEncoder, with_own_encoder
from argora._text.content import content_of
from argora._text.hashing import stable_hash
from argora._text.language import foreign_share
from argora._text.non_answers import is_non_answer

Model = str | PathLike[str] | TextEncoder

_UNCALIBRATED = "The scores were calibrated for a bundled encoder and not for yours, so audit the counts."
_SAMPLE = 1000
_SHARE_TO_SWITCH = 0.1
"""About what the multilingual model loses on English, as a share of the default's F1."""
_SHARE_TO_WARN = 0.02


def matcher_for(texts: Iterable[str], model: Model | None) -> tuple[Matcher, list[str]]:
    """The model that is named, or else the one for these texts; and what the user should be told of that."""
    if not isinstance(model, str | PathLike | None):
        return around(model, matcher_for(texts, None)[0]), [_UNCALIBRATED]
    matcher = load_matcher(model)
    if not matcher.reads_only_english:
        return matcher, []
    share, n_texts = _foreign_share(texts)
    if model is not None or share < _SHARE_TO_SWITCH or (share < 0.5 and round(share * n_texts) < 2):
        return matcher, _unreliable(share)
    found = f"About {share:.0%} of the different answers are not in English"
    try:
        for name in MULTILINGUAL.digests:
            MULTILINGUAL.file(name)
    except ArgoraError as error:
        raise ArgoraError(f"{found}, so they need the multilingual model. {error} Or give --model default.") from error
    return load_matcher("multilingual"), [f"{found}, so the multilingual model was used. --model chooses another."]


def around(model: object, bundled: Matcher) -> Matcher:
    if isinstance(model, bytes) or not callable(getattr(model, "encode", None)):
        raise ArgoraError(f"The model must be a name, a folder or an object with `encode`, not {type(model).__name__}.")
    return with_own_encoder(bundled, cast(TextEncoder, model))


def language_warnings(texts: Iterable[str], matcher: Matcher) -> list[str]:
    return _unreliable(_foreign_share(texts)[0]) if matcher.reads_only_english else []


def _foreign_share(texts: Iterable[str]) -> tuple[float, int]:
    """In a sample that does not depend on their order, and the sample's size."""
    contents = (content_of(text).text for text in nsmallest(_SAMPLE, set(texts), key=stable_hash))
    sample = [text for text in contents if not is_non_answer(text)]
    return foreign_share(sample), len(sample)


def _unreliable(share: float) -> list[str]:
    return [
        f"About {share:.0%} of the different answers seem not to be in English. This model reads only English, so "
        "their matches are unreliable. For other languages, use --model multilingual."
    ] * (share >= _SHARE_TO_WARN)
