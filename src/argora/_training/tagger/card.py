"""The model card of a newly trained tagger."""

from collections.abc import Mapping
from typing import Any

from argora._evaluation.tagger import MEANINGS, columns_of
from argora._models.taggers.encoder_tagger import EncoderArchitecture


def model_card(name: str, record: Mapping[str, Any], n_trials: int = 0) -> str:
    columns = columns_of(record["figures"])
    recipe = {**record["recipe"], "vectors": record["recipe"]["vectors"] or "derived from all-MiniLM-L6-v2"}
    network = f'a BiLSTM after Frau et al. (2019), variant "{record["variant"]}"'
    if record["variant"] == EncoderArchitecture.variant:
        network = "all-MiniLM-L6-v2 with an adapter, and layers that find, label and link the spans"
        del recipe["vectors"], recipe["sequences"], recipe["patience"]
    cells = {key: [f"{c[key]:.3f}" if key in c else "" for c in columns.values()] for key in MEANINGS}
    lines = [
        f"# Tagger: {name}",
        "",
        f"It marks spans labelled {', '.join(record['labels'])}. It is {network}. "
        f"Made by Argora {record['version']}; digest {record['digest']}.",
        "",
        "## Training",
        "",
        *(
            f"- {part}: {len(of['documents']):,} documents, {of['tokens']:,} tokens"
            for part, of in record["data"].items()
        ),
        "",
        f"TaggerRecipe: {', '.join(f'{setting} {value}' for setting, value in recipe.items() if value != {})}.",
        "",
        f"Epoch {record['best_epoch']} of {len(record['losses'])} was kept"
        + (f", and this is the best of {n_trials} trials." if n_trials else "."),
        "The corpus's licence may limit how these weights can be used and shared.",
        "",
        "## Figures",
        "",
        "Choices were made on dev, so its figures are optimistic. The majority baseline gives every token one tag.",
        "",
        f"| Measure | {' | '.join(columns)} |",
        "|---" * (len(columns) + 1) + "|",
        *(f"| {text} | {' | '.join(cells[key])} |" for key, text in MEANINGS.items() if any(cells[key])),
    ]
    return "\n".join(lines) + "\n"
