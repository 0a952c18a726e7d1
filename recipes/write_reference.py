"""Write docs/reference.md from the commands' help and the public docstrings.

python recipes/write_reference.py
"""

import inspect
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from enum import EnumType
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import typer

import argora
from argora._cli import app
from argora._keypoints.records import KeyPoint, Match, Response, Share

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
OPENING = """# Reference

Later releases keep every command, option, function, argument and field on this page. Any other name is private.
A user's mistake gives one message and exit status 2, or raises `argora.ArgoraError`. Progress goes to stderr.
`python recipes/write_reference.py` writes this page."""


def commands(group: Any, name: str) -> Iterator[str]:
    for own, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {own}")
            continue
        yield f"### {name} {own}\n\n{' '.join(inspect.cleandoc(command.help).partition(chr(8))[0].split())}"
        hints = get_type_hints(command.callback)
        rows = [
            f"| `{' '.join(spelling(parameter, hints))}` | {parameter.help or ''} |" for parameter in command.params
        ]
        yield "\n".join(["| Argument | Meaning |", "|---|---|", *rows])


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
    return list(filter(None, [", ".join([parameter.opts[0], *parameter.secondary_opts]), value]))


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
        for own, member in vars(thing).items()
        if not own.startswith("_") and (inspect.isroutine(getattr(thing, own)) or isinstance(member, property))
    ]
    yield "\n".join(map(str.rstrip, members))


def summary(member: Any) -> str:
    return " ".join((member.__doc__ or "").strip().partition("\n\n")[0].split())


def page() -> str:
    parts = [OPENING, "## Commands", *commands(typer.main.get_command(app), "argora"), "## Python"]
    for name in sorted(argora.__all__, key=lambda name: name[0].isupper()):
        parts += python(f"argora.{name}", getattr(argora, name))
    parts.append("## The parts of a summary\n\nThese are reached through a `Summary`, and are not imported.")
    for kind in (KeyPoint, Response, Match, Share):
        parts += python(kind.__name__, kind)
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
