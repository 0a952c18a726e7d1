"""Find the key points in free-text answers, count who makes each, and show the words behind every match."""

import os as _os
from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from argora._errors import ArgoraError
from argora._version import __version__ as __version__

if _TYPE_CHECKING:
    from argora._api.arguments import Arguments
    from argora._api.auditing import audit, audit_sheet
    from argora._api.comparing import compare
    from argora._api.evaluating import evaluate_matcher, evaluate_tagger
    from argora._api.explaining import explain
    from argora._api.explanation import Explanation
    from argora._api.mining import mine
    from argora._api.summarizing import match, rescore, summarize
    from argora._api.summary import Summary
    from argora._api.training import train_matcher, train_tagger
    from argora._api.word_tables import WordTable, word_table
    from argora._models.language_model import LanguageModel
    from argora._records.arguments import Component, Link, MinedText
    from argora._records.explanations import Alignment, Steps, Word, WordWeight
    from argora._records.key_points import KeyPoint, RatingEffect, Share
    from argora._records.matches import Match
    from argora._records.responses import Response
    from argora._records.sources import FoundName, Source
    from argora._records.teaching import Taught, Teaching

__all__ = [
    "Alignment",
    "ArgoraError",
    "Arguments",
    "Component",
    "Explanation",
    "FoundName",
    "KeyPoint",
    "LanguageModel",
    "Link",
    "Match",
    "MinedText",
    "RatingEffect",
    "Response",
    "Share",
    "Source",
    "Steps",
    "Summary",
    "Taught",
    "Teaching",
    "Word",
    "WordTable",
    "WordWeight",
    "audit",
    "audit_sheet",
    "compare",
    "evaluate_matcher",
    "evaluate_tagger",
    "explain",
    "match",
    "mine",
    "rescore",
    "summarize",
    "train_matcher",
    "train_tagger",
    "word_table",
]

# ONNX Runtime starts its uploader as it is imported, so this must come first. A Ray worker passes here too.
_os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

# Imported on first use, so that `argora --help` need not load NumPy.
_HOMES = {
    "_api.arguments": ("Arguments",),
    "_api.auditing": ("audit", "audit_sheet"),
    "_api.comparing": ("compare",),
    "_api.evaluating": ("evaluate_matcher", "evaluate_tagger"),
    "_api.explaining": ("explain",),
    "_api.explanation": ("Explanation",),
    "_api.mining": ("mine",),
    "_api.summarizing": ("match", "rescore", "summarize"),
    "_api.summary": ("Summary",),
    "_api.training": ("train_matcher", "train_tagger"),
    "_api.word_tables": ("WordTable", "word_table"),
    "_records.arguments": ("Component", "Link", "MinedText"),
    "_records.explanations": ("Alignment", "Steps", "Word", "WordWeight"),
    "_records.key_points": ("KeyPoint", "RatingEffect", "Share"),
    "_records.matches": ("Match",),
    "_records.responses": ("Response",),
    "_records.sources": ("FoundName", "Source"),
    "_records.teaching": ("Taught", "Teaching"),
    "_models.language_model": ("LanguageModel",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(_import_module(f"argora.{home}"), name)
    raise AttributeError(f"module 'argora' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
