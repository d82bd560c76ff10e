"""The CPU kernels against their best peers, side by side: python -m tests.benchmarks.kernels"""

from functools import partial

import numpy as np
import torch
from pykdtree.kdtree import KDTree as PyKDTree
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from octoseg import ops
from octoseg.models.files import load_model
from octoseg.pipeline.voxels import frame, voxelize
from octoseg.scenes.generators import generate
from tests.benchmarks.timing import hardware, timed
from tests.ops.clouds import same_groups


def report(title, ours, peers):
    others = ", ".join(f"{name} {seconds * 1000:,.0f} ms" for name, seconds in peers.items())
    print(f"| {title} | {ours * 1000:,.1f} ms | {others} | {min(peers.values()) / ours:.1f}x |")


def scipy_components(points, radius):
    pairs = cKDTree(points).query_pairs(radius, output_type="ndarray")
    links = coo_array((np.ones(len(pairs), dtype=bool), pairs.T), shape=(len(points),) * 2)
    return connected_components(links, directed=False)[1]


def compare_components(votes):
    ours, found = timed(partial(ops.radius_components, votes, 0.04))
    theirs, expected = timed(partial(scipy_components, votes, 0.04), repeats=1)
    assert same_groups(found, expected)
    report("`radius_components`, 400k votes in 100 blobs", ours, {"SciPy": theirs})


def compare_knn(title, points, k, radius):
    """Each builds its tree and asks for every point's neighbours, on all threads."""
    ours, (_, found) = timed(partial(ops.knn, points, k, radius))
    threads = torch.get_num_threads()
    scipy, (expected, _) = timed(
        lambda: cKDTree(points).query(points, k, distance_upper_bound=radius, workers=threads), 2
    )
    bound = radius if np.isfinite(radius) else None
    pykdtree, _ = timed(lambda: PyKDTree(points).query(points, k, distance_upper_bound=bound), 2)
    assert np.isclose(found, expected, atol=1e-5).mean() > 0.9999
    report(f"`knn`, {title}, k = {k}", ours, {"SciPy": scipy, "pykdtree": pykdtree})


@torch.inference_mode()
def compare_backbone(kind, points):
    """spconv's convolutions get one thread, its fastest setting that gives right sums."""
    model = load_model(kind)
    voxels = voxelize(frame(generate(kind, points, seed=1)[0], model.spec), model.spec)
    ours, found = timed(partial(model.predict, voxels.keys, voxels.features, "native"))
    theirs, expected = timed(partial(model.predict, voxels.keys, voxels.features, "spconv"), 3)
    torch.testing.assert_close(found.logits, expected.logits, atol=2e-3, rtol=1e-3)
    report(f"`{kind}` backbone with maps, {len(voxels) // 1000}k voxels", ours, {"spconv": theirs})


def main():
    random = np.random.default_rng(0)
    centres = random.uniform(0, 10, (100, 3))
    votes = (centres.repeat(4000, axis=0) + random.normal(0, 0.06, (400_000, 3))).astype(np.float32)
    votes = random.permutation(votes)
    print(hardware(), "\n\n| Job | Octoseg | Peers | Against the best |\n|---|---|---|---|")
    compare_components(votes)
    compare_knn("those votes, 4 cm", votes, 32, 0.04)
    compare_knn("a room of 50k points", generate("indoor", 50_000)[0].local_points, 8, np.inf)
    compare_knn(
        "2M aerial points in scan order", generate("aerial", 2_000_000)[0].local_points, 16, np.inf
    )
    compare_backbone("indoor", 400_000)
    compare_backbone("aerial", 1_000_000)


if __name__ == "__main__":
    main()
