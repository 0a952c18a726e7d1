"""What a tagger's folder is for."""

import json
from pathlib import Path
from typing import Any

from argora._models.taggers.encoder_tagger import EncoderArchitecture
from argora._storage import short_digest
from argora._training.tagger.recipe import TaggerRecipe
from argora._training.tagger.splits import Split
from argora._training.workplace import settle

_VECTOR_BYTES = 1 << 20


def settle_plan(folder: Path, recipe: TaggerRecipe, split: Split, **more: Any) -> None:
    content: list[Any] = [[(d.text, [(s.label, s.fragments) for s in d.spans]) for d in part] for part in split]
    if isinstance(recipe.architecture, EncoderArchitecture):
        content += [
            ([(s.id, dict(s.attributes)) for s in d.spans], [(r.label, r.source, r.target) for r in d.relations])
            for part in split
            for d in part
        ]
    plan = {**recipe.to_dict(), **more, "data": short_digest(json.dumps(content).encode())}
    if recipe.vectors:
        with recipe.vectors.open("rb") as file:
            plan["vectors"] = short_digest(file.read(_VECTOR_BYTES))
    settle(folder, plan, "argora train tagger")
