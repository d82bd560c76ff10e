from dataclasses import replace

import numpy as np
import pytest
import torch

from octoseg import Scan, Segmenter
from octoseg.errors import Cancelled, SettingsError
from octoseg.frames.frame import Frame, Units
from octoseg.metrics.precision import pooled_ap50
from octoseg.models import class_scores, proposals
from octoseg.models.base import network_class
from octoseg.models.choice import choose_model
from octoseg.pipeline import stages
from octoseg.scenes.generators import generate
from octoseg.settings import read_settings
from tests.pipeline.agreement import agreement

METHODS = ["softgroup", "dyco3d"]


def assert_same(a, b, order=slice(None)):
    np.testing.assert_array_equal(a.instance, b.instance[order])
    np.testing.assert_array_equal(a.semantic, b.semantic[order])


@pytest.fixture(scope="module")
def segmenter(room):
    return Segmenter(room[0], "indoor", device="cpu")


@pytest.mark.parametrize("method", METHODS)
def test_shipped_models_find_the_generated_objects(room, suburb, method):
    wood = generate("forest", 200_000)
    for (scan, labels), model in ((room, "indoor"), (suburb, "aerial"), (wood, "forest")):
        assert choose_model(scan)[0] == model
        result = Segmenter(scan, method=method).run()
        assert (result.model, result.method) == (model, method)
        assert pooled_ap50([(result, labels)]) > 0.65
        assert [entry.id for entry in result.instances] == list(range(1, result.instance.max() + 1))
        assert (result.instance.dtype, result.semantic.dtype, result.confidence.dtype) == (
            np.int32,
            np.int32,
            np.float32,
        )


@pytest.mark.parametrize(
    ("changes", "first_stage"),
    [
        ({"min_confidence": 0.5}, "devoxelize"),
        ({"mask_threshold": 1}, "flatten"),
        ({"radius": 0.09}, "group"),
        ({"scaling": "naive"}, "select"),
    ],
)
def test_a_change_reruns_only_the_later_stages_and_only_for_that_call(
    segmenter, changes, first_stage
):
    before = segmenter.run()
    changed = segmenter.run(**changes)
    names = list(changed.seconds)
    assert [name for name in names if changed.seconds[name]] == names[names.index(first_stage) :]
    assert_same(changed, Segmenter(segmenter.scan, "indoor", device="cpu").run(**changes))
    assert_same(segmenter.run(), before)


@pytest.mark.parametrize("method", METHODS)
def test_only_changed_proposals_go_through_the_instance_head_again(suburb, monkeypatch, method):
    counts = []
    real = network_class(method).instance_head

    def counting(network, positions, predictions, proposals, **options):
        counts.append(len(proposals))
        return real(network, positions, predictions, proposals, **options)

    monkeypatch.setattr(network_class(method), "instance_head", counting)
    segmenter = Segmenter(suburb[0], "aerial", method)
    for radius in (0.5, 0.45, 0.55):
        result = segmenter.run(radius=radius)
    expected = Segmenter(suburb[0], "aerial", method).run(radius=0.55)
    assert 0 < counts[2] < 0.7 * counts[3]
    assert agreement(result, expected) == 1
    np.testing.assert_allclose(result.confidence, expected.confidence, atol=1e-5)


def test_a_preview_is_near_the_result_and_refines_nothing(segmenter):
    segmenter.run()
    preview = segmenter.fork().preview(radius=0.07)
    assert "refine" not in preview.seconds and preview.seconds["backbone"] == 0
    assert agreement(preview, segmenter.run(radius=0.07)) > 0.9


def test_grouping_points_agrees_with_grouping_voxels(segmenter):
    by_point = segmenter.run(late_devoxelization=False, scaling="none")
    assert by_point.scaling[2].voxels > 1.5 * segmenter.run().scaling[2].voxels
    assert agreement(by_point, segmenter.run(scaling="none")) > 0.95


def test_votes_gather_at_the_middle_of_their_object(segmenter):
    is_member = segmenter.run().instance == 1
    backbone_outputs = segmenter.backbone_outputs()
    points = segmenter.scan.local_points[is_member]
    votes = points + backbone_outputs.offsets_of(np.flatnonzero(is_member))
    assert votes.std(axis=0).sum() < 0.5 * points.std(axis=0).sum()


def test_changing_a_result_does_not_change_the_next(segmenter):
    segmenter.run().instance[:] = 0
    assert segmenter.run().instance.any()


def test_search_modes_give_the_same_labels(segmenter):
    assert_same(segmenter.run(search="brute"), segmenter.run())
    assert_same(segmenter.run(search="knn", k=4096, octree_depth=3), segmenter.run())


@pytest.mark.parametrize("method", METHODS)
def test_labels_ignore_order_threads_place_and_unit(room, set_threads, method):
    points = room[0].local_points.astype(float).round(3)
    order = np.random.default_rng(0).permutation(len(points))
    set_threads(1)
    expected = Segmenter(Scan.of_points(points), "indoor", method).run()
    set_threads(3)
    moved = Scan.of_points((points[order] + (500_000, 6_000_000, 300)) / 0.3048)
    assert_same(
        Segmenter(
            replace(moved, settled_frame=Frame(Units(0.3048, 0.3048))), "indoor", method
        ).run(),
        expected,
        order,
    )


def test_broken_and_stray_points_spoil_nothing(segmenter):
    odd = [[np.nan, 0, 0], [0, np.inf, 0], [-3e7, 0, 0], [0, 4000, 0]]
    result = Segmenter(
        Scan.of_points(np.vstack([segmenter.scan.local_points, odd])), "indoor"
    ).run()
    assert result.semantic[-4:-1].tolist() == [0, 0, 0] and not result.instance[-4:].any()
    rest = replace(result, instance=result.instance[:-4], semantic=result.semantic[:-4])
    assert agreement(rest, segmenter.run()) > 0.98


@pytest.mark.parametrize(
    ("model", "method"),
    [("indoor", "softgroup"), ("aerial", "softgroup"), ("aerial", "dyco3d"), ("generic", None)],
)
@pytest.mark.parametrize(
    "points",
    [np.zeros((0, 3)), np.ones((1, 3)), np.ones((500, 3)), np.full((5, 3), np.nan)],
    ids=len,
)
def test_finding_nothing_gives_a_hint(model, method, points):
    result = Segmenter(Scan.of_points(points), model, method).run(scaling="naive")
    assert (
        len(result.instance) == len(points)
        and not result.instances
        and "No instances" in result.hint
    )


def test_cancelling_at_any_stage_leaves_the_segmenter_usable(segmenter):
    fresh = Segmenter(segmenter.scan, "indoor", device="cpu")
    for stage in segmenter.run().seconds:

        def progress(name, done, stage=stage):
            assert 0 <= done <= 1
            if name == stage:
                raise Cancelled

        with pytest.raises(Cancelled):
            fresh.run(progress=progress)
    assert_same(fresh.run(), segmenter.run())


def test_tiles_agree_with_one_pass(suburb, monkeypatch):
    row = Scan.of_points(
        np.vstack([suburb[0].local_points + (75 * step, 0, 0) for step in range(4)])
    )
    segmenter = Segmenter(row, "aerial")
    whole = segmenter.run()
    passes = []
    predict = segmenter.model.predict
    monkeypatch.setattr(
        segmenter.model, "predict", lambda *a: passes.append(len(a[0])) or predict(*a)
    )
    assert agreement(segmenter.run(memory_budget=0.07), whole) > 0.995
    assert len(passes) > 1


@pytest.mark.parametrize(("failures", "outcome"), [(1, "in tiles"), (3, "ran out of memory")])
def test_running_out_of_gpu_memory_falls_back(segmenter, monkeypatch, failures, outcome):
    expected = segmenter.run(rotations=1)
    budgets = []
    real = stages.run_backbone

    def run_backbone(model, voxels, budget, *rest):
        budgets.append(budget / 2**30)
        if len(budgets) <= failures:
            raise torch.OutOfMemoryError
        return real(model, voxels, budget, *rest)

    monkeypatch.setattr(stages, "run_backbone", run_backbone)
    result = Segmenter(segmenter.scan, "indoor", device="cpu").run(rotations=1)
    assert budgets == [4, 1, 0.25, 4][: failures + 1] and outcome in result.device
    assert_same(result, expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("backend", ["torch", "spconv"])
def test_back_ends_agree(suburb, method, backend):
    pytest.importorskip(backend)
    results = [
        Segmenter(suburb[0], "aerial", method, "cpu", name).run() for name in (backend, "native")
    ]
    assert agreement(*results) > 0.999


def test_masks_cover_the_instances_and_more(segmenter):
    masks = segmenter.masks()
    result = segmenter.run(rotations=1)
    assert len(masks) > len(result.instances)
    assert set(masks.points[masks.owners == 0]) == set(np.flatnonzero(result.instance == 1))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"radius": -1}, "from 0.001 to 100"),
        ({"radius": float("nan")}, "radius must"),
        ({"k": 2.5}, "whole number"),
        ({"scaling": "big"}, "pyramid, naive, none"),
        ({"pyramid_thresholds": [5, 3]}, "must rise"),
        ({"pyramid_thresholds": 5}, "a list of whole numbers from 1 to"),
        ({"cap_levels": "no"}, "false, true"),
        ({"radius": True}, "a number"),
        ({"radius": object()}, "a number"),
        ({"raduis": 1}, "unknown setting 'raduis'"),
    ],
)
def test_bad_settings_are_refused_with_what_is_allowed(segmenter, changes, message):
    with pytest.raises(SettingsError, match=message):
        segmenter.run(**changes)


def test_numpy_values_become_plain_settings(segmenter):
    changes = {"radius": np.float32(0.5), "k": np.int64(4), "pyramid_thresholds": np.array([1, 2])}
    settings = segmenter.defaults.changed(changes)
    assert repr([settings.radius, settings.k, settings.pyramid_thresholds]) == "[0.5, 4, (1, 2)]"


def test_settings_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes('\ufeffradius = 0.1\r\nscaling = "none"\r\n'.encode())
    assert read_settings(path) == {"radius": 0.1, "scaling": "none"}
    path.write_text("radius = 0,1")
    with pytest.raises(SettingsError, match=r"mine.toml.*line 1"):
        read_settings(path)


@pytest.mark.parametrize("method", METHODS)
def test_working_in_batches_changes_nothing(suburb, monkeypatch, method):
    expected = Segmenter(suburb[0], "aerial", method).run()
    monkeypatch.setattr(proposals, "MEMBERS_AT_ONCE", 1500)
    monkeypatch.setattr(class_scores, "ROWS_AT_ONCE", 3000)
    assert agreement(Segmenter(suburb[0], "aerial", method).run(), expected) > 0.999
