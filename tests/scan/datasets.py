"""Small folders in the layouts of the public data sets, each scene a floor with two boxes."""

import json

import numpy as np
import plyfile


def scene(seed, side=1.0, objects=2, count=1500):
    random = np.random.default_rng(seed)
    owner = np.concatenate([np.zeros(count, int), np.repeat(np.arange(objects) + 1, 150)])
    points = random.random((len(owner), 3)) * np.where(owner[:, None], 0.4 / objects, (1, 1, 0))
    points += np.where(
        owner[:, None], np.column_stack([(owner - 1) / objects, 0 * owner, 0 * owner + 0.05]), 0
    )
    return (points * side).round(3), random.integers(256, size=(len(owner), 3)), owner


def make_scannet(root):
    for seed, name in enumerate(["scene0000_00", "scene0217_00", "scene0011_00"]):
        folder = root / "scans" / name
        folder.mkdir(parents=True)
        points, colors, owner = scene(seed)
        kinds = [(axis, "f4") for axis in "xyz"] + [
            (channel, "u1") for channel in ("red", "green", "blue")
        ]
        faces = np.array([([0, 1, 2],)], dtype=[("vertex_indices", "i4", 3)])
        nyu40 = np.array([2, 5, 39])[owner]
        nyu40[:10] = 40  # not one of the twenty
        for ending, extra, columns in (("ply", [], []), ("labels.ply", [("label", "u2")], [nyu40])):
            vertices = np.rec.fromarrays([*points.T, *colors.T, *columns], dtype=kinds + extra)
            elements = [
                plyfile.PlyElement.describe(*pair)
                for pair in ((vertices, "vertex"), (faces, "face"))
            ]
            plyfile.PlyData(elements).write(folder / f"{name}_vh_clean_2.{ending}")
        segments = owner * 100 + np.arange(len(owner)) % 2
        (folder / f"{name}_vh_clean_2.0.010000.segs.json").write_text(
            json.dumps({"segIndices": segments.tolist()})
        )
        groups = [
            {"label": label, "segments": [100 * n, 100 * n + 1]}
            for n, label in enumerate(["floor", "chair", "bin"])
        ]
        (folder / f"{name}.aggregation.json").write_text(
            json.dumps({"segGroups": groups * (2 if seed == 1 else 1)})
        )
    (root / "scannetv2_val.txt").write_text("scene0011_00\n")
    return root


def make_s3dis(root):
    for seed, area in enumerate(["Area_1", "Area_2", "Area_5"]):
        folder = root / area / "office_1"
        (folder / "Annotations").mkdir(parents=True)
        points, colors, owner = scene(seed)
        lines = np.array(
            [
                "{:.3f} {:.3f} {:.3f} {} {} {}\r\n".format(*p, *c)
                for p, c in zip(points, colors, strict=True)
            ]
        )
        text = "".join(lines).encode()
        (folder / "office_1.txt").write_bytes(text.replace(b" ", b"\x10", 1))
        for number, name in enumerate(["floor_1", "chair_1", "stairs_1"]):
            text = "".join(lines[owner == number]).encode()
            (folder / "Annotations" / f"{name}.txt").write_bytes(text.replace(b".", b".\x00", 1))
    return root


def make_stpls3d(root):
    folder = root / "Synthetic_v3_InstanceSegmentation"
    folder.mkdir(parents=True)
    for number in (1, 5):
        points, colors, owner = scene(number, side=20, objects=12, count=9000)
        table = np.column_stack(
            [points, colors, np.where(owner, 5, 0), np.where(owner, owner - 1, -100)]
        )
        np.savetxt(folder / f"{number}_points_GTv3.txt", table, "%g", ",")
    return root


MAKERS = {"scannet": make_scannet, "s3dis": make_s3dis, "stpls3d": make_stpls3d}
