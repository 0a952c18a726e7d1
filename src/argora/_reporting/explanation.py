"""Pages for one explanation, and for key points' word tables."""

import html
from collections.abc import Sequence
from typing import NamedTuple

from argora._records.explanations import ExplanationData, WordTableData
from argora._reporting.pages import Piece, render, shaded

METHOD_NAMES = {
    "tokens": "Each word's share of the similarity",
    "loo": "What the score loses without each word",
    "lime": "LIME weights",
    "shapley": "Shapley values",
}
_MOST_BARS = 15


class Bar(NamedTuple):
    """`left` and `width` are percentages of the chart."""

    label: str
    weight: float
    left: float
    width: float


def bars(weights: Sequence[tuple[str, float]]) -> list[Bar]:
    """The heaviest, from most positive to most negative, on one axis."""
    shown = sorted(sorted(weights, key=lambda item: -abs(item[1]))[:_MOST_BARS], key=lambda item: -item[1])
    low, high = min([0, *(weight for _, weight in shown)]), max([0, *(weight for _, weight in shown)])
    scale = 100 / (high - low or 1)
    return [Bar(label, weight, scale * (min(weight, 0) - low), scale * abs(weight)) for label, weight in shown]


def explanation_page(explanation: ExplanationData) -> str:
    spans = [(word.start, word.end, word.weight) for word in explanation.words]
    texts = {
        side: shaded(text, 0, len(text), spans) if side == explanation.side else [Piece(text)]
        for side, text in (("text", explanation.text), ("key_point", explanation.key_point))
    }
    chart = bars([(word.text, word.weight) for word in explanation.words])
    return render(
        "explanation.html", explanation=explanation, texts=texts, chart=chart, method=METHOD_NAMES[explanation.method]
    )


def word_tables_page(tables: Sequence[WordTableData]) -> str:
    charts = [(table, bars([(word.text, word.weight) for word in table.words])) for table in tables]
    return render("word_tables.html", charts=charts, methods=METHOD_NAMES)


def in_notebook(page: str, height_em: float) -> str:
    """In a frame, so that the page's styles and the notebook's leave each other alone."""
    style = f"width:100%;height:{height_em:.0f}em;border:0"
    return f'<iframe title="Argora" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
