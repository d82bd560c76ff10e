"""Copying a LAZ file's compressed layers, against decoding and encoding them all."""

import io

import laspy
import lazrs
import numpy as np
import pytest

import octoseg
from octoseg.errors import ScanError
from octoseg.formats import chunks
from octoseg.labels.labels import Labels, blank_labels


def save_random(path, point_format, count, backend=laspy.LazBackend.Lazrs):
    """The scanner channel is random too."""
    header = laspy.LasHeader(version="1.4", point_format=point_format)
    header.add_extra_dims(
        [laspy.ExtraBytesParams("instance", "u2"), laspy.ExtraBytesParams("echo", "3f4")]
    )
    noise = np.random.default_rng(0).bytes(count * header.point_format.size)
    records = np.frombuffer(noise, header.point_format.dtype()).copy()
    records["gps_time"] = np.arange(count)
    records["echo"] = np.random.default_rng(0).random((count, 3))
    points = laspy.PackedPointRecord(records, header.point_format)
    laspy.LasData(header, points).write(path, laz_backend=backend)
    return path


def labelled_copy(source, name, only_geometry):
    scan = octoseg.read(source, unit="m", up="z", only_geometry=only_geometry)
    assert (scan.original.layers is not None) == only_geometry
    ids = np.random.default_rng(1).integers(0, 70_000, len(scan), dtype=np.int32)
    labels = Labels(ids, ids % 2, (ids / 7e4).astype(np.float32), ("unlabelled", "thing"))
    octoseg.write(scan, labels, source.with_name(name))
    return source.with_name(name)


@pytest.mark.parametrize(("point_format", "count"), [(6, 1), (7, 50_001), (8, 300)])
def test_the_file_is_the_same_byte_for_byte_also_when_labelled_again(tmp_path, point_format, count):
    source = save_random(tmp_path / "in.laz", point_format, count)
    for turn in range(2):
        plain = labelled_copy(source, "plain.laz", only_geometry=False)
        source = labelled_copy(source, f"copied{turn}.laz", only_geometry=True)
        assert source.read_bytes() == plain.read_bytes()


def test_laszip_reads_what_is_made_of_its_own_file(tmp_path):
    source = save_random(tmp_path / "in.laz", 8, 2000, backend=laspy.LazBackend.Laszip)
    plain = laspy.read(labelled_copy(source, "plain.laz", only_geometry=False))
    copied = labelled_copy(source, "copied.laz", only_geometry=True)
    found = laspy.read(copied, laz_backend=laspy.LazBackend.Laszip)
    assert found.points.array.tobytes() == plain.points.array.tobytes()


def test_chunks_of_many_sizes_as_in_copc(tmp_path):
    source = save_random(tmp_path / "in.laz", 7, 3000)
    las = laspy.read(source)
    fixed, varied = (
        lazrs.LazVlr.new_for_compression(7, las.point_format.num_extra_bytes, is_varied)
        for is_varied in (False, True)
    )
    head = source.read_bytes()[: las.header.offset_to_point_data]
    stream = io.BytesIO()
    stream.write(head.replace(fixed.record_data(), varied.record_data()))
    compressor = lazrs.LasZipCompressor(stream, varied)
    compressor.compress_chunks([part.tobytes() for part in np.split(las.points.array, [1, 700])])
    compressor.done()
    source.write_bytes(stream.getvalue())
    plain = laspy.read(labelled_copy(source, "plain.laz", only_geometry=False))
    copied = labelled_copy(source, "copied.laz", only_geometry=True)
    for backend in (laspy.LazBackend.Laszip, laspy.LazBackend.LazrsParallel):
        found = laspy.read(copied, laz_backend=backend)
        assert found.points.array.tobytes() == plain.points.array.tobytes()


def test_what_was_left_compressed_is_never_made_up(tmp_path):
    source = save_random(tmp_path / "in.laz", 7, 300)
    scan = octoseg.read(source, unit="m", up="z", only_geometry=True)
    with pytest.raises(RuntimeError, match="left compressed"):
        scan.fields["intensity"]
    with pytest.raises(ScanError, match="not the points"):
        octoseg.write(scan.subset(np.arange(9)), blank_labels(9), tmp_path / "a.laz")
    with pytest.raises(ScanError, match="only as LAZ"):
        octoseg.write(scan, blank_labels(300), tmp_path / "a.las")
    save_random(source, 7, 301)
    with pytest.raises(ScanError, match="has changed"):
        octoseg.write(scan, blank_labels(300), tmp_path / "a.laz")
    assert [path.name for path in tmp_path.iterdir()] == ["in.laz"]


@pytest.mark.parametrize("suffix", [".laz", ".ply"])
def test_records_on_disk_are_those_in_memory(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(chunks, "CHUNK_POINTS", 700)
    source = save_random(tmp_path / "in.laz", 8, 2000)
    previews = []
    for name, on_disk in (("plain", False), ("disk", True)):
        scan = octoseg.read(source, unit="m", up="z", on_disk=on_disk, on_preview=previews.append)
        octoseg.write(scan, blank_labels(2000), tmp_path / f"{name}{suffix}")
    assert (tmp_path / f"disk{suffix}").read_bytes() == (tmp_path / f"plain{suffix}").read_bytes()
    np.testing.assert_array_equal(previews[0].fields["echo"], previews[-1].fields["echo"])
    np.testing.assert_array_equal(scan.taken([5, 2]).fields["x"], scan.fields["x"][[5, 2]])
