"""The stages that a recipe is made of. Each default is the paper's, or that of the method's own paper."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Rate = Annotated[float, Field(gt=0, le=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Schedule(Settings):
    """AdamW. The rate falls in a line from `learning_rate` to zero, but first rises to meet it over `warm_up`."""

    epochs: Annotated[int, Field(ge=0)] = 1
    batch_size: Count = 32
    learning_rate: Rate = 2e-5
    warm_up: Share = 0.1
    bfloat16: bool = False


class Tsdae(Schedule):
    method: Literal["tsdae"] = "tsdae"
    batch_size: Count = 64
    learning_rate: Rate = 3e-5
    deletion: Share = 0.6


class Mlm(Schedule):
    method: Literal["mlm"] = "mlm"
    masking: Annotated[float, Field(gt=0, le=1)] = 0.15


class Simcse(Schedule):
    method: Literal["simcse"] = "simcse"


class Tension(Schedule):
    method: Literal["contrastive-tension"] = "contrastive-tension"


class Sts(Schedule):
    method: Literal["sts"] = "sts"


class Argq(Schedule):
    method: Literal["argq"] = "argq"
    arguments_per_topic: Count | None = None


class Contrastive(Schedule):
    epochs: Annotated[int, Field(ge=0)] = 3
    margin: Annotated[float, Field(gt=0, le=2)] = 0.5
    topic_first: bool = True
    topics_per_batch: Count = 1
    shuffle: bool = True

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.topics_per_batch > 1 and not self.shuffle:
            raise ValueError("`topics_per_batch` draws at random, so it needs `shuffle`")
        return self


class Siamese(Contrastive):
    method: Literal["siamese"] = "siamese"
    rank: Count | None = None


class Features(Contrastive):
    method: Literal["features"] = "features"
    kind: Literal["pos", "tfidf"] = "pos"


class CrossEncoder(Schedule):
    method: Literal["cross-encoder"] = "cross-encoder"
    epochs: Annotated[int, Field(ge=0)] = 3
    features: Literal["pos", "tfidf"] | None = None


class Joint(Schedule):
    """Argora's own: an adapter learns matches, sides and traits together. A batch is counted in answers."""

    method: Literal["joint"] = "joint"
    batch_size: Count = 36
    learning_rate: Rate = 6e-4
    warm_up: Share = 0.06
    rank: Count = 32
    anchor: Annotated[float, Field(ge=0)] = 0.0
    restore: Share = 0.0

    @model_validator(mode="after")
    def _check_anchor(self) -> Self:
        if self.restore and not self.anchor:
            raise ValueError("`restore` moves the anchors, so it needs `anchor`")
        return self


Unsupervised = Tsdae | Mlm | Simcse | Tension
EncoderStage = Unsupervised | Sts | Argq | Siamese
"""These leave an encoder and nothing else, so any stage can follow them."""
LastStage = Features | CrossEncoder | Joint
Stage = EncoderStage | LastStage
