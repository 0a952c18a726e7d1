"""Tell English from other languages."""

import io
import lzma
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

_loading = threading.Lock()
_OPENING = 400
_LEAST_ODDS = 20
"""How much likelier than English another language must be. A word or two of English seldom comes near this."""


def is_foreign(text: str) -> bool:
    return _is_foreign(text[:_OPENING].lower())


def foreign_share(texts: Sequence[str]) -> float:
    """Texts that are too short to tell one by one count as foreign if, taken together, they are."""
    others = [text for text in texts if not is_foreign(text)]
    if not texts or (sum(map(len, others)) > _OPENING / 4 and _is_foreign("\n".join(others)[: 50 * _OPENING].lower())):
        return float(bool(texts))
    return 1 - len(others) / len(texts)


@lru_cache(maxsize=4096)
def _is_foreign(text: str) -> bool:
    chances = dict(_identifier().rank(text))
    english = chances.pop("en") + chances.pop("zxx", 0)  # The second stands for no language at all.
    return max(chances.values()) > _LEAST_ODDS * english


def load_early() -> None:
    """Unpacking the model takes most of a second, which can pass on another core while the libraries are imported."""
    threading.Thread(target=_identifier, daemon=True).start()


def _identifier() -> Any:
    with _loading:
        return _loaded()


@cache
def _loaded() -> Any:
    """The library's own loader unpacks its model into a temporary file, which fails on a full disk."""
    import numpy as np
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    with np.load(io.BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as model:
        scores = model["ptc"], model["pc"], model["classes"].tolist()
        moves, rows, features = model["nextmove"].data, model["nextmove_row"].tolist(), model["out_feat"].tolist()
    return LanguageIdentifier(*scores, moves, features, norm_probs=True, tk_row=rows)
