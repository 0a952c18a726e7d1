"""What changed between waves, and what goes with the rating, in words."""

from collections import Counter
from collections.abc import Sequence

from argora._records.key_points import KeyPoint
from argora._records.responses import Response
from argora._reporting.pages import percent

NO_CAUSE = (
    "The effect is how much higher or lower people rate if they raise it, compared with people who raise the same "
    "other themes. It is an association, not a cause: putting a thing right may not change the rating."
)
_MOST_LISTED = 11


def change_in(point: KeyPoint) -> str:
    """Empty if no wave differs by more than chance."""
    if not any(share.differs for share in point.waves.values()):
        return ""
    if len(point.waves) == 2:
        (first, before), (last, after) = point.waves.items()
        way = "up" if after.share > before.share else "down"
        return f"{way} from {percent(before.share)} in {first} to {percent(after.share)} in {last}"
    sides = {
        name: ", ".join(f"{wave} ({percent(s.share)})" for wave, s in point.waves.items() if s.differs == sign)
        for name, sign in (("higher", 1), ("lower", -1))
    }
    return "; ".join([f"{percent(point.share)} overall", *(f"{name} in {own}" for name, own in sides.items() if own)])


def by_effect(points: Sequence[KeyPoint]) -> list[KeyPoint]:
    """Those at the top of the frame that have an effect on the rating, the lowest first."""
    ids = {point.id for point in points}
    effects = [(p.rating.effect, p) for p in points if p.parent not in ids and p.rating and p.rating.effect is not None]
    return [point for _, point in sorted(effects, key=lambda pair: pair[0])]


def rating_scale(responses: Sequence[Response]) -> str:
    """It names each value of a short scale, so that one which stands for "don't know" is seen."""
    counts = Counter(r.rating for r in responses if r.answered and r.rating is not None)
    if not counts:
        return ""
    each = ", ".join(f"{counts[rating]:,} of {rating:g}" for rating in sorted(counts))
    span = f"The ratings run from {min(counts):g} to {max(counts):g}"
    return f"{span}: {each}." if len(counts) <= _MOST_LISTED else f"{span}."


def charts_for(points: Sequence[KeyPoint]) -> list[str]:
    """The kinds that can be drawn."""
    has = {"shares": points, "waves": any(len(point.waves) > 1 for point in points), "rating": by_effect(points)}
    return [kind for kind, does in has.items() if does]
