"""The model card of a newly trained matcher."""

from collections.abc import Mapping
from typing import Any

from argora._evaluation.matcher import MEANINGS


def model_card(name: str, record: Mapping[str, Any]) -> str:
    data = [
        f"- {file}: {size['topics']:,} topics, {size['answers']:,} answers" for file, size in record["data"].items()
    ]
    recipe = ", ".join(f"{setting} {value}" for setting, value in record["recipe"].items())
    figures = [
        f"| {MEANINGS[key]} | {value:.3f} |" for key, value in record["held_out_figures"].items() if value is not None
    ]
    calibration = (
        [
            f"The calibration was fitted to {len(record['held_out_topics'])} topics that were kept out of training. "
            "These figures are from the same topics, so measure on others too.",
            "",
            "| Measure | Figure |",
            "|---|---|",
            *figures,
        ]
        if figures
        else ["No topic could be set aside, so the calibration is the starting model's, and nothing was measured."]
    )
    lines = [
        f"# Matcher: {name}",
        "",
        f"It scores whether an English answer makes a key point. Made by Argora {record['version']}; digest "
        f"{record['digest']}. Use it with `--model`.",
        "",
        "## Training",
        "",
        f"Started from {' and '.join(record['starts']) or 'all-MiniLM-L6-v2 (Apache-2.0)'}. Recipe: {recipe}. Data:",
        "",
        *data,
        "",
        "## Calibration and figures",
        "",
        *calibration,
    ]
    return "\n".join(lines) + "\n"
