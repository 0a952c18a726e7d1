"""Change a recipe as the command's options ask."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from argora._errors import ArgoraError
from argora._training.matcher.recipe import Recipe, checked
from argora._training.matcher.stages import EncoderStage, Unsupervised

_ADAPTER_RATE = 5e-4
"""An adapter hardly moves at the rate that suits a whole encoder."""


def with_options(
    recipe: Recipe,
    settings: Mapping[str, Any],
    main: Mapping[str, Any],
    *,
    adapt: str | None = None,
    auxiliary: Sequence[str] = (),
    features: str | None = None,
) -> Recipe:
    """`settings` are the recipe's own, and `main` those of its main stage. None leaves a setting as it is.

    `adapt` takes the place of the recipe's unsupervised stages. The `auxiliary` stages follow, unless it has them.
    """
    n_first = sum(1 for _ in takewhile(lambda stage: isinstance(stage, Unsupervised), recipe.stages))
    stages, there = [stage.model_dump() for stage in recipe.stages], {stage.method for stage in recipe.stages}
    first = [{"method": adapt}] if adapt else stages[:n_first]
    stages = [*first, *({"method": method} for method in auxiliary if method not in there), *stages[n_first:]]
    if features and isinstance(recipe.stages[-1], EncoderStage):
        stages.append({"method": "features", "kind": features})
    elif features and stages[-1]["method"] == "joint":
        raise ArgoraError("--features needs a siamese or cross-encoder recipe, such as --recipe snn.")
    elif features:
        stages[-1]["kind" if "kind" in stages[-1] else "features"] = features
    source, given = "With these options, the recipe", {name: v for name, v in settings.items() if v is not None}
    recipe = checked(recipe.model_dump() | given | {"stages": stages}, source)

    stages = [stage.model_dump() for stage in recipe.stages]
    chief, given = stages[recipe.main], {name: value for name, value in main.items() if value is not None}
    if unknown := given.keys() - chief.keys():
        raise ArgoraError(f"--{min(unknown)} does not apply to the method {chief['method']}.")
    if "rank" in given and not chief["rank"]:
        chief["learning_rate"] = _ADAPTER_RATE
    chief |= given
    return checked(recipe.model_dump() | {"stages": stages}, source)
