import json
import os
import threading
import time

import distributed
import numpy as np
import psutil
import pytest

import octoseg
from octoseg.labels.labels import stored_labels

NAMES = [f"{number}.laz" for number in range(4)]


@pytest.fixture
def folder(tmp_path, suburb):
    (folder := tmp_path / "in").mkdir()
    for number, name in enumerate(NAMES):
        part = np.arange(number, len(suburb[0]), 2)
        octoseg.write(suburb[0].subset(part), suburb[1].subset(part), folder / name)
    (folder / "notes.txt").write_text("flown in May")
    return folder


def test_a_bad_file_is_reported_and_the_rest_are_done(run, folder, tmp_path):
    (folder / "1.laz").write_bytes(b"LASF and no more")
    np.savetxt(folder / "2.xyz", np.eye(3))
    assert "1 of 5 scans failed" in run("segment", folder, "-o", "out", "--report", "r.json")
    assert "1.laz: the file is cut off" in run.remarks
    assert sorted(os.listdir("out")) == ["0.laz", "2.laz", "2.ply", "3.laz"]
    reports = json.loads((tmp_path / "r.json").read_text())
    assert ["error" in report for report in reports] == [False, True, False, False, False]


def test_a_second_run_does_only_what_is_missing_or_changed(run, folder, tmp_path):
    def redone(*options):
        lines = run("segment", folder, "-o", "out", "--report", "r.json", *options).splitlines()
        return [name for name, line in zip(NAMES, lines, strict=True) if "already" not in line]

    assert redone() == NAMES
    first = json.loads((tmp_path / "r.json").read_text())
    (tmp_path / "out" / "1.laz").unlink()
    os.utime(folder / "3.laz", (0, 0))
    assert redone() == ["1.laz", "3.laz"]
    second = json.loads((tmp_path / "r.json").read_text())
    assert [report | {"seconds": 0} for report in second] == [
        report | {"seconds": 0} for report in first
    ]
    assert (redone(), redone("--redo"), redone("--radius", 0.6)) == ([], NAMES, NAMES)


def test_a_wrong_model_stops_the_batch_at_once(run, folder):
    assert run("segment", folder, "-o", "out", "--model", "kitchen").count("no such model") == 1
    assert not os.listdir("out")


def test_tiles_are_joined_on_request(run, folder):
    run("segment", folder / "0.laz", folder / "1.laz", "-o", "out", "--join")
    even, odd = (stored_labels(octoseg.read(f"out/{name}")) for name in NAMES[:2])
    assert len(set(even.instance) & set(odd.instance)) > 0.9 * len(even.instances)


def test_a_cluster_gives_the_same_labels_though_a_worker_is_killed(run, folder, tmp_path):
    (folder / "bad.las").write_bytes(b"LASF")
    run("segment", folder, "-o", "here")
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        distributed.Client(cluster) as client,
    ):
        pids = client.run(os.getpid)
        killed = []

        def kill_a_busy_worker():
            deadline = time.monotonic() + 60
            while not killed and time.monotonic() < deadline:
                killed.extend([worker for worker, keys in client.processing().items() if keys][:1])
                time.sleep(0.05)
            time.sleep(0.3)
            psutil.Process(pids[killed[0]]).kill()

        (killer := threading.Thread(target=kill_a_busy_worker)).start()
        said = run("segment", "in", "-o", "there", "--scheduler", cluster.scheduler_address)
        killer.join()
        assert pids[killed[0]] not in client.run(os.getpid).values()
    assert "1 of 5 scans failed" in said and sorted(os.listdir("there")) == NAMES
    for name in NAMES:
        here, there = (
            stored_labels(octoseg.read(tmp_path / side / name)) for side in ("here", "there")
        )
        np.testing.assert_array_equal(here.instance, there.instance)
