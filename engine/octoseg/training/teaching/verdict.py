"""What a teaching achieved, in plain words."""

from collections.abc import Collection, Iterator, Mapping
from statistics import median

from octoseg.training.teaching.crops import FEWEST_TO_HOLD_BACK
from octoseg.training.teaching.tallies import Tally
from octoseg.wording import counted

HELD_BACK = "held back"
GENERATED = "generated"
NOISE = 0.03  # in IoU
FORGETTING = 0.08  # in the scores on generated scenes
ENOUGH_HELD_BACK = 10
ENOUGH_EXAMPLES = 10
FEWEST_POINTS = 12  # of an object that has a shape
FEWEST_STEPS = 150


def verdict(
    *,
    old: Mapping[str, Tally],
    new: Mapping[str, Tally],
    scores: Mapping[str, tuple[float, float]],
    new_classes: Collection[str],
    steps: Mapping[str, int],
) -> list[str]:
    """Whether the new model is better, on what that rests, and what to do next.

    `steps` says for how long each class was taught.
    """
    labelled = {name: tally for name, tally in new.items() if tally.points}
    unlearnt = [name for name, tally in labelled.items() if _share(tally.taught) < 0.5]
    lines = list(_comparison(old, labelled, scores))
    for name in unlearnt:
        tally = labelled[name]
        lines.append(
            f"It has not learned {name}: it finds {_count(tally.taught)} that it was taught on. "
            + _cause(tally, steps[name])
        )
    before, after = scores.get(f"mIoU, {GENERATED}", (0, 0))
    if after < before - FORGETTING:
        lines.append(
            f"It has lost some of what it knew: on generated scenes, IoU fell from {before:.2f} "
            f"to {after:.2f}. Accept a few objects of the other classes too."
        )
    if not unlearnt:
        lines += _next_step(labelled, new_classes)
    return lines


def _comparison(
    old: Mapping[str, Tally], new: Mapping[str, Tally], scores: Mapping[str, tuple[float, float]]
) -> Iterator[str]:
    held_back = [is_found for tally in new.values() for is_found in tally.held_back]
    before, after = scores.get(f"mIoU, {HELD_BACK}", (None, None))
    if not held_back and before is None:
        yield "It is not known whether the new model is better: too few labels to hold any back."
        return
    earlier = [old.get(name, Tally()) for name in new]
    found_before = sum(sum(tally.held_back) for tally in earlier)
    wrong = sum(tally.wrong for tally in new.values())
    more_wrong = wrong - sum(tally.wrong for tally in earlier)
    # False objects are counted on all the labels, and so weigh as much as the held-back share.
    share = len(held_back) / max(sum(len(tally.points) for tally in new.values()), 1)
    gain = round(sum(held_back) - found_before - max(more_wrong, 0) * share)
    # Right points are no progress while every object is missed.
    if gain == 0 and before is not None and after is not None and (any(held_back) or not held_back):
        gain = (after > before + NOISE) - (after < before - NOISE)
    outcome = "better" if gain > 0 else "worse" if gain < 0 else "no better than the old"
    if not held_back:
        yield f"The new model is {outcome}: on held-back points, IoU {after:.2f} from {before:.2f}."
        return
    yield (
        f"The new model is {outcome}: of {counted(len(held_back), 'object')} held back from "
        f"teaching, it finds {sum(held_back)} and the old one {found_before}."
    )
    if more_wrong > 0:
        yield f"It also finds {counted(wrong, 'object')} where your labels say otherwise."
    if len(held_back) < ENOUGH_HELD_BACK:
        yield f"That rests on only {counted(len(held_back), 'object')}, so take it as a first sign."


def _cause(tally: Tally, steps: int) -> str:
    if (points := median(tally.points)) < FEWEST_POINTS:
        return (
            f"They have about {points:.0f} points each, which is too few: it needs a denser scan."
        )
    if steps < FEWEST_STEPS:
        return f"It had only {steps} steps: give it more minutes."
    if len(tally.points) < ENOUGH_EXAMPLES:
        return f"Examples are probably too few: label {ENOUGH_EXAMPLES - len(tally.points)} more."
    return (
        "They may differ too much, or look like things that you left unlabelled: "
        "check their outlines, and label all of them in one area."
    )


def _next_step(new: Mapping[str, Tally], new_classes: Collection[str]) -> list[str]:
    if not new:
        return []
    name = min(new, key=lambda name: (_share(new[name].held_back), len(new[name].points)))
    tally = new[name]
    if not tally.held_back:
        more = max(FEWEST_TO_HOLD_BACK - len(tally.points), 1)
        return [f"Next, label at least {more} more of {name}, so that some can be held back."]
    if _share(tally.held_back) < 0.8:
        return [
            f"Of {name}, it finds {_count(tally.taught)} that it was taught on, but only "
            f"{sum(tally.held_back)} of the {len(tally.held_back)} held back. "
            "Next, label more of those that it misses."
        ]
    for name in new_classes:
        if count := new.get(name, Tally()).unchecked:
            return [
                f"Next, review each {name} that it finds where you have labelled nothing "
                f"(about {count} near your labels), and delete the false ones."
            ]
    return ["Next, try it on a part that you have not labelled, and correct what it gets wrong."]


def _share(found: list[bool]) -> float:
    return sum(found) / len(found) if found else 1.0


def _count(found: list[bool]) -> str:
    return f"{sum(found)} of the {counted(len(found), 'object')}"
