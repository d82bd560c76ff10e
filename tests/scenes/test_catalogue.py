import math
import os
import zipfile

import numpy as np
import pytest

from octoseg.errors import OctosegError
from octoseg.scenes.catalogue import USUAL_MAX_TRIANGLES, read_catalogue
from octoseg.scenes.shapes import box, centred, extent, joined, moved, sheet
from octoseg.training.preparation import catalogue_of, history_of
from octoseg.training.recipe import Recipe

trimesh = pytest.importorskip("trimesh")

SEAT = box(centred(0.4), centred(0.5), (0, 0.45))
CHAIR = joined([SEAT, box(centred(0.4), (0.2, 0.25), (0.45, 0.9))])


def write_mesh(path, mesh):
    path.parent.mkdir(exist_ok=True)
    corners = mesh.reshape(-1, 3)
    trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3)).export(path)


def write_library(path):
    entry = {
        "name": "Café chair",
        "category": "Kitchen",
        "model": "/c.obj",
        "width": 40,
        "depth": 50,
        "height": 90,
    }
    listing = "".join(f"{key}#1={value}\r\n" for key, value in entry.items())
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("PluginFurnitureCatalog.properties", listing.encode("latin-1"))
        archive.writestr(
            "c.obj", "v 0 0 0\nv 7 0 0\nv 0 0 7\nv 0 7 0\nvn 0 1 0\nf 1//1 2//1 3//1\nf 1 2 4\n"
        )


def test_a_furniture_library_is_sized_and_stood_upright(tmp_path):
    write_library(tmp_path / "mine.sh3f")
    (mesh,) = read_catalogue(tmp_path).meshes["chair"]
    np.testing.assert_allclose(extent(mesh), [[-0.2, -0.25, 0], [0.2, 0.25, 0.9]], atol=1e-6)
    assert (mesh[0, :, 2] == 0).all()


@pytest.mark.parametrize("quarters", range(4))
def test_a_mesh_is_centred_and_turned_to_face_the_front(tmp_path, quarters):
    boards = [box(centred(1), centred(0.3), (z, z + 0.02)) for z in (0, 0.5, 1)]
    shelf = joined([*boards, box(centred(1), (0.14, 0.15), (0, 1))])
    for name, mesh in (("chair", CHAIR), ("shelf", shelf)):
        elsewhere = moved(mesh, x=3, y=-2, z=1, angle=quarters * math.pi / 2)
        write_mesh(tmp_path / f"{name}__me__a.ply", elsewhere)
    meshes = read_catalogue(tmp_path).meshes
    np.testing.assert_allclose(meshes["chair"][0], CHAIR, atol=1e-5)
    np.testing.assert_allclose(meshes["shelf"][0], shelf, atol=1e-5)


def test_a_fine_mesh_is_simplified_and_keeps_its_size(tmp_path):
    x, y = np.meshgrid(np.linspace(-1, 1, 80), np.linspace(-0.5, 0.5, 40))
    write_mesh(tmp_path / "sofa__me__a.ply", sheet(np.stack([x, y, y + 0.5], axis=2)))
    (mesh,) = read_catalogue(tmp_path).meshes["sofa"]
    assert 500 < len(mesh) <= USUAL_MAX_TRIANGLES
    np.testing.assert_allclose(np.ptp(extent(mesh), axis=0), (2, 1, 1), atol=0.1)


def test_a_recipe_takes_several_folders_and_tells_only_their_names(tmp_path):
    write_library(tmp_path / "mine.sh3f")
    write_mesh(tmp_path / "meshes" / "chair__me__a.ply", CHAIR)
    write_mesh(tmp_path / "meshes" / "clutter__me__crate.ply", SEAT)
    recipe = Recipe(("indoor",), furniture=f"{tmp_path}{os.pathsep}{tmp_path / 'meshes'}")
    counts = {kind: len(meshes) for kind, meshes in catalogue_of(recipe).meshes.items()}
    assert counts == {"chair": 2, "small": 1}
    assert history_of(recipe, base=None)["furniture"] == f"{tmp_path.name}, meshes"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("chair.ply", "holds no .sh3f furniture library and no CLASS__"),
        ("piano__me__a.ply", "must begin with one of chair"),
        ("chair__me__a.ply", "chair__me__a.ply: cannot be read as a mesh"),
    ],
)
def test_a_bad_folder_is_explained(tmp_path, name, message):
    (tmp_path / name).write_text("no mesh")
    with pytest.raises(OctosegError, match=message):
        read_catalogue(tmp_path)
