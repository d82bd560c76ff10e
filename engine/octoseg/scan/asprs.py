"""What the standard classes of LAS files say in terms of ours."""

GROUND, BUILDING = 2, 6

# Vegetation is classed by height there, so the foot of a tree is "low" and a tall hedge "high".
CLASS_NAMES: dict[int, tuple[str, ...]] = {
    GROUND: ("ground",),
    3: ("shrub", "tree"),
    4: ("shrub", "tree"),
    5: ("tree", "shrub"),
    BUILDING: ("building",),
}
