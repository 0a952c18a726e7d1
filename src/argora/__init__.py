"""Find the key points in free-text answers, count who makes each, and show the words behind every match."""

import os as _os
from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from argora._errors import ArgoraError

if _TYPE_CHECKING:
    from argora._api.arguments import Arguments
    from argora._api.explaining import explain
    from argora._api.explanation import Explanation
    from argora._api.mining import mine
    from argora._api.summarizing import match, summarize
    from argora._api.summary import Summary
    from argora._api.word_tables import WordTable, word_table

__all__ = [
    "ArgoraError",
    "Arguments",
    "Explanation",
    "Summary",
    "WordTable",
    "explain",
    "match",
    "mine",
    "summarize",
    "word_table",
]
__version__ = "0.1.0"

# ONNX Runtime starts its uploader as it is imported, so this must come first. A Ray worker passes here too.
_os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

# Imported on first use, so that `argora --help` need not load NumPy.
_HOMES = {
    "Arguments": "arguments",
    "Explanation": "explanation",
    "Summary": "summary",
    "WordTable": "word_tables",
    "explain": "explaining",
    "match": "summarizing",
    "mine": "mining",
    "summarize": "summarizing",
    "word_table": "word_tables",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'argora' has no attribute {name!r}")
    return getattr(_import_module(f"argora._api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
