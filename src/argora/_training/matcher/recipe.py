"""A recipe: which encoder, and which stages in which order. It is read from TOML, by name or from a file."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from argora._errors import ArgoraError
from argora._inputs.files import load
from argora._training.matcher.stages import Count, Features, LastStage, Settings, Stage

_NAMED = Path(__file__).parent / "recipes"


class Recipe(Settings):
    """Without an `encoder`, training goes on from a matcher. Without a `strictness`, it is fitted."""

    format: Literal[1] = 1
    encoder: str | None = None
    max_tokens: Annotated[Count, Field(ge=4)] = 80
    held_out: Annotated[float, Field(ge=0, le=0.5)] = 0.12
    strictness: Annotated[float, Field(ge=0.1, le=1)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    stages: list[Annotated[Stage, Field(discriminator="method")]] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        for stage in self.stages[:-1]:
            if isinstance(stage, LastStage):
                raise ValueError(f'no stage can follow "{stage.method}"')
        return self

    @property
    def main(self) -> int:
        """The place of the last stage that trains the encoder."""
        return max(0, len(self.stages) - 1 - isinstance(self.stages[-1], Features))

    def to_toml(self) -> str:
        def lines(settings: Mapping[str, Any]) -> str:
            ordered = sorted(settings.items(), key=lambda item: item[0] != "method")
            return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in ordered)

        settings = self.model_dump(exclude_none=True)
        return "\n[[stages]]\n".join(map(lines, [settings, *settings.pop("stages")]))


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _NAMED.glob("*.toml"))


def read_recipe(name: str) -> Recipe:
    path = _NAMED / f"{name}.toml" if name in recipe_names() else Path(name)
    if not path.is_file():
        raise ArgoraError(f"There is no recipe {name!r}. Give a TOML file, or one of: {', '.join(recipe_names())}.")
    try:
        return checked(tomllib.loads(load(path).text()), f"The recipe {name}")
    except tomllib.TOMLDecodeError as error:
        raise ArgoraError(f"The recipe {name} is not TOML: {error}.") from error


def checked(settings: Mapping[str, Any], source: str) -> Recipe:
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ", ".join(f"stage {part + 1}" if isinstance(part, int) else part for part in fault["loc"])
        what = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        raise ArgoraError(f"{source} is not valid: {where.removeprefix('stages, ') or 'stages'}: {what}.") from error
