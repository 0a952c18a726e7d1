"""What labelled answers have taught, and how well."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """How one code's scores are corrected, in the `space` of one model's vectors. It holds no text.

    An answer's log odds become u = `slope` x the model's + `weights` . its features + `bias`, and then
    `sharpness` x u + `crowding` x log(the chances of its other codes) + `offset` + `shift`. The last is the code's own
    threshold. `weights` are half-precision numbers in base 64. `source` has digests of a few of the answers behind
    its `labels`, by which those are known again, and `before` is the lesson that it went on from.
    """

    space: str
    weights: str
    slope: float
    bias: float
    sharpness: float
    crowding: float
    offset: float
    shift: float
    labels: int
    model_labels: int
    source: str
    before: "Lesson | None" = None


@dataclass(frozen=True)
class Taught:
    """A code was taught by so many `labels`, earlier runs' included. A language model gave `model_labels` of them.

    `precision` and `recall` are cross-validated on this run's coded answers, of which `yes` have the code.
    """

    labels: int
    model_labels: int
    yes: int = 0
    precision: float | None = None
    recall: float | None = None


@dataclass(frozen=True)
class Teaching:
    """F1 over all codes on so many coded `answers`: untaught, cross-validated, and as expected with twice as many.

    They are `model_labelled` if people have coded too few to measure by.
    """

    answers: int
    model_labelled: bool
    f1_untaught: float
    f1: float
    f1_doubled: float

    def __str__(self) -> str:
        whose = "model-labelled" if self.model_labelled else "coded"
        return (
            f"On the {self.answers:,} {whose} answers, F1 is {self.f1:.2f} by cross-validation, against "
            f"{self.f1_untaught:.2f} untaught. Twice as many would probably give {self.f1_doubled:.2f}."
        )
