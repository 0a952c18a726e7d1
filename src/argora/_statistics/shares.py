"""Shares with 95% intervals: plain, weighted, and corrected by an audit."""

import math

import numpy as np

from argora._records.key_points import Share

FEWEST_AUDITED = 30
_Z = 1.959964
_DOUBT = 2.0
"""So many people's worth of variance is added to both sides of the model's gain, so that a few hits prove little."""
_STEEPEST = 1.5


def share_of(people: int, base: int) -> Share:
    return Share(people, base, people / base, _wilson(people / base, base)) if base else Share(0, 0, 0.0, (0.0, 1.0))


def effective_size(weights: np.ndarray) -> float:
    """Kish's: the number of equally weighted people who would tell as much."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def design_effect(makes: np.ndarray, weights: np.ndarray) -> float:
    """By how much Kish's size must be cut further, because those who make a point weigh unusually much. At least 1."""
    share = float(weights @ makes / weights.sum())
    spread = float(np.square(weights * (makes - share)).sum() / (weights @ weights))
    return max(1.0, spread / (share * (1 - share))) if 0 < share < 1 - 1e-12 else 1.0


def weighted_share(makes: np.ndarray, weights: np.ndarray) -> Share:
    """With Wilson's interval at the effective size."""
    people, base = int(makes.sum()), len(makes)
    if not weights.any():
        return Share(people, base, 0.0, (0.0, 1.0))
    if weights.min() == weights.max():
        return share_of(people, base)
    share = min(1.0, float(weights @ makes / weights.sum()))
    return Share(people, base, share, _wilson(share, effective_size(weights) / design_effect(makes, weights)))


def audited_share(scores: np.ndarray, weights: np.ndarray, sample: np.ndarray, labels: np.ndarray) -> Share | None:
    """From the model's `scores` for everyone, and true `labels` for a random `sample` of them, given as indices.

    Prediction-powered inference with power tuning (Angelopoulos, Duchi and Zrnic 2023): the sample's share, moved by
    how far the sample's scores differ from everyone's. The interval is Agresti and Coull's, for the number of labels
    that would tell as much without the model. `people` and `base` of the result are those of the sample.
    """
    if len(sample) < min(FEWEST_AUDITED, len(scores)) or not weights[sample].any():
        return None
    if len(sample) == len(scores):
        return weighted_share(labels, weights[sample])
    own, seen = weights[sample] / weights[sample].mean(), scores[sample]
    plain, mean = float(own @ labels) / len(own), float(own @ seen) / len(own)
    true, said = own * (labels - plain), own * (seen - mean)
    slope = float(np.clip(true @ said / (said @ said + 1e-9), 0, _STEEPEST))
    share = float(np.clip(plain + slope * (np.average(scores, weights=weights) - mean), 0, 1))

    unexplained = float((np.square(true - slope * said).sum() + _DOUBT) / (true @ true + _DOUBT))
    unexplained += (1 - unexplained) * len(sample) / len(scores)
    size = effective_size(own) / design_effect(labels, own)
    return Share(int(labels.sum()), len(sample), share, _agresti_coull(share, size / unexplained))


def _wilson(share: float, size: float) -> tuple[float, float]:
    return _around(share, size, _Z * math.sqrt(share * (1 - share) * size + _Z**2 / 4) / (size + _Z**2))


def _agresti_coull(share: float, size: float) -> tuple[float, float]:
    centre = _centre(share, size)
    return _around(share, size, _Z * math.sqrt(centre * (1 - centre) / (size + _Z**2)))


def _centre(share: float, size: float) -> float:
    return (share * size + _Z**2 / 2) / (size + _Z**2)


def _around(share: float, size: float, margin: float) -> tuple[float, float]:
    centre = _centre(share, size)
    return round(max(0.0, centre - margin), 6), round(min(1.0, centre + margin), 6)
