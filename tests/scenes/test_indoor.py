import numpy as np
import pytest

from octoseg import load_schema
from octoseg.scenes import reconstruction
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.indoor import CLASSES, training_scene
from octoseg.scenes.indoor.classes import is_among
from octoseg.scenes.indoor.furnishing import furnished_room, random_size
from octoseg.scenes.indoor.groups.kitchen import Units
from octoseg.scenes.indoor.kinds import KINDS
from octoseg.scenes.indoor.layout import POSES, place
from octoseg.scenes.indoor.room import Room, boxes_of, cuts
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import box, extent
from octoseg.scenes.world import Part, Scene, sound


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_room_is_furnished_within_its_walls(kind):
    for seed in range(3):
        rng = Rng(seed)
        size = random_size(rng, kind)
        room = furnished_room(rng, Catalogue(), kind, size, disorder=1)
        outer = ("floor", "wall", "ceiling", "door", "window", "clutter", "curtain", "object")
        furniture = [part for part in room.parts if part.label not in outer]
        assert room.holds(boxes_of(furniture)).all()
        assert len(furniture) + sum(part.label == "object" for part in room.parts) >= 3


@pytest.mark.parametrize("where", POSES)
def test_placed_groups_never_cut_into_each_other(where):
    room = Room(width=4, depth=3, height=2.5, wall_thickness=0.1)
    crate = Part("object", box((5, 5.8), (1, 1.5), (0, 1)))
    rng = Rng(0)
    placed = sum(place(rng, room, [crate], where, needs_access=False) for _ in range(30))
    boxes = boxes_of(room.parts)
    assert 4 <= placed == len(boxes) < 30 and room.holds(boxes).all()
    assert np.array_equal(cuts(boxes, boxes), np.eye(placed, dtype=bool))


@pytest.mark.parametrize("seed", range(4))
def test_a_sink_is_open_from_above(seed):
    rng = Rng(seed)
    units = Units.random(rng)
    parts = units.base(rng, span=(0, 2), has_sink=True)
    low, high = extent(parts[2].mesh)
    eye = np.array([[low[0] * 0.7 + high[0] * 0.3, (low[1] + high[1]) / 2, 2]])
    seen = sound(parts, CLASSES, eye, np.array([[0, 0, -1.0]])).scene(np.ones((1, 1), bool))
    assert is_among(seen, ("sink",)).all() and seen.points[0, 2] < units.height - 0.05


def test_every_point_of_an_object_class_is_in_an_instance():
    names = tuple(entry.name for entry in CLASSES if entry.is_object)
    for seed in range(3):
        scene = training_scene(Rng(seed), Catalogue())
        assert np.array_equal(scene.instance > 0, is_among(scene, names))


def test_fusing_flattens_a_surface_without_moving_points_along_it():
    rng = Rng(0)
    sheet = np.column_stack([rng.random((1500, 2)), rng.normal(0, 0.004, 1500)])
    points = np.vstack([sheet, [[0.5, 0.5, 1]]]).astype(np.float32)
    labels = np.ones(len(points), dtype=np.int32)
    scene = Scene(points, semantic=labels, instance=labels)
    fused = reconstruction.fused(scene, k=10, smoothing=1, drops_strays=False).points
    assert fused[:1500, 2].std() < 0.002
    assert np.abs(fused[:1500, :2] - sheet[:, :2]).mean() < 0.001
    assert len(fused) > 2900 and fused[:, 2].max() > 0.05
    assert (
        reconstruction.fused(scene, k=10, smoothing=1, drops_strays=True).points[:, 2].max() < 0.02
    )


@pytest.mark.parametrize(
    ("preset", "left_out"),
    [
        ("s3dis", set()),
        ("scannet20", {"ceiling", "clutter", "screen", "appliance", "object"}),
        ("scannet20-nyu40", {"ceiling", "clutter", "screen", "appliance", "object"}),
    ],
)
def test_the_presets_take_the_classes_of_a_room(preset, left_out):
    schema = load_schema(preset)
    assert {entry.name for entry in CLASSES if schema.taking(entry.name) is None} == left_out
