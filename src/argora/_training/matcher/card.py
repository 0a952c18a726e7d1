"""The model card of a newly trained matcher."""

from collections.abc import Mapping
from typing import Any

from argora._evaluation.matcher import MEANINGS

_OTHER_DATA = {
    "texts": "texts without labels",
    "sts": "pairs scored for similarity",
    "argq": "arguments with a quality",
}


def model_card(name: str, record: Mapping[str, Any]) -> str:
    data = [
        f"- {file}: {size['topics']:,} topics, {size['answers']:,} answers" for file, size in record["data"].items()
    ]
    data += [f"- {size:,} {_OTHER_DATA[kind]}" for kind, size in record["other_data"].items() if size]
    stages = [
        f"{number}. {stage['method']}: "
        + ", ".join(f"{key} {value}" for key, value in stage.items() if key != "method")
        for number, stage in enumerate(record["recipe"]["stages"], start=1)
    ]
    start = " and ".join(record["starts"]) or record["recipe"].get("encoder", "the base encoder")
    lines = [
        f"# Matcher: {name}",
        "",
        f"It scores whether an answer makes a key point. Made by Argora {record['version']}; digest "
        f"{record['digest']}. Use it with `--model`.",
        "",
        "## Training",
        "",
        f"Started from {start}, whose licence applies. The whole recipe is in recipe.toml.",
        "",
        *stages,
        "",
        "Data:",
        "",
        *data,
        "",
        "## Calibration and figures",
        "",
        *_calibration(record),
    ]
    return "\n".join(lines) + "\n"


def _calibration(record: Mapping[str, Any]) -> list[str]:
    figures = [
        f"| {MEANINGS[key]} | {value:.3f} |" for key, value in record["held_out_figures"].items() if value is not None
    ]
    if not figures:
        return ["Nothing was set aside, so the calibration was not fitted, and nothing was measured."]
    held = "the topics" if record["held_out"] == "topics" else "the answers"
    return [
        f"The calibration was fitted to {held} that were kept out of training (topics: "
        f"{len(record['held_out_topics'])}), and the strictness is {record['strictness']:g}. "
        "These figures are from the same data, so measure on other data too.",
        "",
        "| Measure | Figure |",
        "|---|---|",
        *figures,
    ]
