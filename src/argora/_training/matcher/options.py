"""Change a recipe as the command's options ask."""

from collections.abc import Mapping, Sequence
from typing import Any

from argora._errors import ArgoraError
from argora._training.matcher.recipe import Recipe, checked
from argora._training.matcher.stages import Argq, EncoderStage, Sts, Unsupervised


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
    stages = [stage.model_dump() for stage in recipe.stages]
    chief = stages[recipe.main]
    for name, value in main.items():
        if value is not None and name not in chief:
            raise ArgoraError(f"--{name} does not apply to the method {chief['method']}.")
        chief |= {} if value is None else {name: value}
    if features and isinstance(recipe.stages[-1], EncoderStage):
        stages.append({"method": "features", "kind": features})
    elif features and stages[-1]["method"] == "joint":
        raise ArgoraError("--features needs a siamese or cross-encoder recipe, such as --recipe snn.")
    elif features:
        stages[-1]["kind" if "kind" in stages[-1] else "features"] = features

    n_first = next((n for n, stage in enumerate(recipe.stages) if not isinstance(stage, Unsupervised)), len(stages))
    there = {stage.method for stage in recipe.stages if isinstance(stage, Sts | Argq)}
    first = [{"method": adapt}] if adapt else stages[:n_first]
    stages = [*first, *({"method": method} for method in auxiliary if method not in there), *stages[n_first:]]
    given = {name: value for name, value in settings.items() if value is not None}
    return checked(recipe.model_dump() | given | {"stages": stages}, "With these options, the recipe")
