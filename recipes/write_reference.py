"""Write docs/reference.md from the commands' help and the public docstrings.

python recipes/write_reference.py
"""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import EnumType
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import typer

import argora
from argora._cli import app
from argora._evaluation import matcher, tagger

PARTS = (
    "KeyPoint",
    "Response",
    "Match",
    "Share",
    "RatingEffect",
    "FoundName",
    "Taught",
    "Teaching",
    "Source",
    "MinedText",
    "Component",
    "Link",
    "Word",
    "Steps",
    "Alignment",
    "WordWeight",
)
PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
OPENING = """# Reference

Later releases keep every command, option, function, argument and field on this page, the keys that `--json` prints, the
[formats](formats.md), and the [workbench's routes](workbench.md#the-server). Any other name is private.
A user's mistake gives one message and exit status 2, or raises `argora.ArgoraError`. Progress goes to stderr.
`python recipes/write_reference.py` writes this page."""
COMMANDS = """## Commands

`argora --version` prints the version, and every command has `--help`. These variables are read:
[`ARGORA_CACHE` and `OMP_NUM_THREADS`](scale.md),
[`ARGORA_ENCODER`, `ARGORA_MULTILINGUAL_ENCODER` and `ARGORA_NAMES_MODEL`](privacy.md#the-network),
[`ARGORA_LLM_KEY`](teaching.md#a-language-model), and [`ARGORA_TOKEN`](workbench.md#the-server)."""


def commands(group: Any, name: str) -> Iterator[str]:
    for own, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {own}")
            continue
        yield f"### {name} {own}\n\n{' '.join(inspect.cleandoc(command.help).partition(chr(8))[0].split())}"
        hints = get_type_hints(command.callback)
        yield table("Argument", {" ".join(spelling(p, hints)): meaning(p) for p in command.params})
        if keys := {"argora evaluate matcher": matcher, "argora evaluate tagger": tagger}.get(f"{name} {own}"):
            yield table("Key of `--json`", keys.MEANINGS)


def table(heading: str, meanings: Mapping[str, str]) -> str:
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *(f"| `{k}` | {v} |" for k, v in meanings.items())])


def meaning(parameter: Any) -> str:
    has_default = parameter.default is not None and not isinstance(parameter.default, bool)
    return (parameter.help or "") + f" Default: {parameter.default}." * has_default


def choices(hint: Any) -> list[str]:
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    if isinstance(hint, EnumType):
        return list(map(str, hint))
    return [choice for inner in get_args(hint) for choice in choices(inner)]


def spelling(parameter: Any, hints: dict[str, Any]) -> list[str]:
    value = (parameter.metavar or "/".join(choices(hints[parameter.name]))).replace("|", "/")
    if not parameter.opts[0].startswith("-"):
        return [value or parameter.name.upper()]
    return list(filter(None, [", ".join([*parameter.opts, *parameter.secondary_opts]), value]))


def call(name: str, function: Any) -> str:
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return f"{name}{inspect.Signature([parameter for parameter in parameters if parameter.name != 'self'])}"


def python(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}"
    if inspect.isfunction(thing):
        yield f"```text\n{call(name, thing)}\n\n{inspect.getdoc(thing)}\n```"
        return
    yield inspect.getdoc(thing)
    if is_dataclass(thing):
        yield "Fields: " + ", ".join(f"`{f.name}`" for f in fields(thing) if not f.name.startswith("_")) + "."
    members = [
        f"- `{own if isinstance(member, property) else call(own, getattr(thing, own))}` {summary(getattr(thing, own))}"
        for kind in reversed(thing.__mro__)
        for own, member in vars(kind).items()
        if kind.__module__.startswith("argora")
        if not own.startswith("_") and (inspect.isroutine(getattr(thing, own)) or isinstance(member, property))
    ]
    yield "\n".join(map(str.rstrip, members))


def summary(member: Any) -> str:
    return " ".join((member.__doc__ or "").strip().partition("\n\n")[0].split())


def page() -> str:
    parts = [OPENING, COMMANDS, *commands(typer.main.get_command(app), "argora"), "## Python"]
    for name in sorted(set(argora.__all__) - set(PARTS), key=lambda name: (name[0].isupper(), name)):
        parts += python(f"argora.{name}", getattr(argora, name))
    parts.append("## The parts of results\n\nEach can be imported from `argora`.")
    for name in PARTS:
        parts += python(name, getattr(argora, name))
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
