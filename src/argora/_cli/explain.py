"""argora explain"""

import json
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from argora._cli import options
from argora._cli.terminal import print_weights, printable

if TYPE_CHECKING:
    from argora._api.explanation import Explanation

_SHADES = {
    3: "30;48;5;208",
    2: "30;48;5;215",
    1: "30;48;5;223",
    -1: "4;30;48;5;195",
    -2: "4;30;48;5;153",
    -3: "4;30;48;5;111",
}


class Side(StrEnum):
    text = "text"
    key_point = "key-point"


def explain(
    text: Annotated[str, Argument(help="An answer, or - for stdin. With --run, also a row's id.")],
    key_point: Annotated[
        str | None, Argument(help="A key point. With --run, the id or text of one; leave it out for the nearest.")
    ] = None,
    topic: options.Topic = None,
    topic_kind: options.TopicKind = None,
    method: Annotated[
        options.Method, Option(help="tokens is instant. The others delete words and score again.")
    ] = options.Method.tokens,
    side: Annotated[Side, Option(help="Whose words to weigh.")] = Side.text,
    run: Annotated[Path | None, Option(metavar="DIR", help="Explain the very score that this run gave.")] = None,
    samples: Annotated[int | None, Option(metavar="N", min=2, help="Variants that lime and shapley score.")] = None,
    seed: options.Seed = 0,
    model: options.Model = None,
    as_json: options.Json = False,
    html: options.Html = None,
) -> None:
    """Show which words make a text match a key point, or keep it from matching.

    \b
    argora explain "My bus is never on time." "Buses are unreliable." --method shapley
    argora explain 17 k3 --run results       why row 17 does or does not match k3
    argora explain 17 --run results          its nearest point, and what holds the score down
    """
    from argora._api.explaining import explain as explain_text
    from argora._reporting.pages import write_page

    explanation = explain_text(
        sys.stdin.read().strip() if text == "-" else text,
        key_point,
        topic=topic,
        topic_kind=topic_kind,
        method=method.value,
        side="text" if side is Side.text else "key_point",
        run=run,
        model=model,
        seed=seed,
        samples=samples,
    )
    if html:
        write_page(html, explanation.to_html())
    if as_json:
        print(json.dumps(explanation.to_dict(), indent=2))
    else:
        _show(explanation)


def _show(explanation: "Explanation") -> None:
    from argora._reporting.explanation import METHOD_NAMES, bars
    from argora._reporting.pages import shaded

    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for label, side, text in (("Key point", "key_point", explanation.key_point), ("Text", "text", explanation.text)):
        spans = [(word.start, word.end, word.weight) for word in explanation.words if side == explanation.side]
        pieces = [
            f"\x1b[{_SHADES[piece.shade]}m{printable(piece.text)}\x1b[0m"
            if in_colour and piece.shade
            else printable(piece.text)
            for piece in shaded(text, 0, len(text), spans)
        ]
        print(f"{label:10} {''.join(pieces)}")
    if steps := explanation.steps:
        terms = ", ".join(f"{name} {term:+.2f}" for name, term in steps.point_terms.items() if abs(term) >= 0.005)
        print(f"{'Similarity':10} {steps.similarity:.2f}")
        if explanation.alignment:
            pairs = (f"{one.word} ← {one.nearest or '-'} {one.cosine:.2f}" for one in explanation.alignment)
            print(f"{'Aligned':10} {printable(', '.join(pairs))}")
        print(f"{'Same point':10} {steps.same_point:.2f}, the logistic of: {terms}")
        print(f"{'Same side':10} {steps.same_side:.2f}")
    print(f"{'Score':10} {explanation.score:.2f}\n")
    print(*explanation.notes, printable(explanation.verdict or ""), sep="\n")
    print(f"\n{METHOD_NAMES[explanation.method]}:")
    print_weights([(bar.label, bar.weight) for bar in bars([(word.text, word.weight) for word in explanation.words])])
