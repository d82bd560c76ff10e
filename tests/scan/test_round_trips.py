"""Read, export and read again changes nothing."""

import struct

import laspy
import numpy as np
import pyproj
import pytest
from laspy.header import GpsTimeType
from laspy.vlrs.vlrlist import VLRList

import octoseg
from octoseg.errors import ScanError
from octoseg.exports import export
from octoseg.labels.labels import Labels, blank_labels, stored_labels
from tests.scan.samples import COUNT, points_of, save_all, save_ply

EXPORTS = ["out.las", "out.laz", "out.ply", "out.label", "pointcept"]
TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8"]


def random_values(rng, kind, shape):
    kind = np.dtype(kind)
    if kind.kind == "f":
        return (rng.normal(size=shape) * 1000).astype(kind)
    return rng.integers(0, min(np.iinfo(kind).max, 2**50), shape).astype(kind)


def random_las(rng, path, point_format, count=80, version="1.4"):
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.scales = rng.choice([0.01, 0.001], 3)
    header.offsets = [770_000, 6_277_000, 0]
    header.global_encoding.gps_time_type = GpsTimeType(rng.integers(2))
    header.add_crs(pyproj.CRS(2154))
    for index, kind in enumerate(rng.choice(TYPES, 3)):
        header.add_extra_dim(laspy.ExtraBytesParams(f"extra_{index}", kind, no_data=[7]))
    las = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(count, header=header))
    for name in las.points.array.dtype.names:
        las.points.array[name] = random_values(rng, las.points.array[name].dtype, count)
    las.X, las.Y, las.Z = rng.integers(0, 9000, (3, count))
    las.write(path)
    return path


def random_scan(seed, folder):
    rng = np.random.default_rng(seed)
    if seed <= 10:
        return random_las(rng, folder / rng.choice(["in.las", "in.laz"]), point_format=seed)
    points = (rng.random((80, 3)) * 9).round(3).astype(rng.choice(["f4", "f8"]))
    fields = {f"extra_{i}": random_values(rng, kind, 80) for i, kind in enumerate(TYPES)}
    color_type = ["u1", "u2", "f4"][seed % 3]
    for name in ("red", "green", "blue"):
        values = rng.random(80) if color_type == "f4" else random_values(rng, color_type, 80)
        fields[name] = values.astype(color_type)
    return save_ply(folder / "in.ply", points, **fields)


def random_labels(seed, count):
    instance = np.random.default_rng(seed).integers(0, 9, count, dtype=np.int32)
    confidence = (instance / 8).astype(np.float32)
    classes = ("unlabelled", "tree", "façade <b>", "shed")
    reviewed = (instance > 6).astype(np.uint8)
    return Labels(instance, (instance + 2) // 3, confidence, classes, reviewed=reviewed)


def exported(scan, labels, path):
    export(scan, labels, path, layout="pointcept" if path.name == "pointcept" else None)
    return octoseg.read(path)


@pytest.mark.parametrize("seed", range(14))
def test_any_two_exports_keep_every_field(tmp_path, seed):
    source = random_scan(seed, tmp_path)
    first = octoseg.read(source, unit="m", up="z")
    labels = random_labels(seed, len(first))
    for index, name in enumerate(EXPORTS):
        scan = first
        for step, target in enumerate([name, EXPORTS[(index + seed) % len(EXPORTS)]]):
            (folder := tmp_path / f"{index}{step}").mkdir()
            scan = exported(scan, labels, folder / target)
            np.testing.assert_equal(stored_labels(scan).as_fields(), labels.as_fields())
            assert stored_labels(scan).classes == labels.classes
            np.testing.assert_allclose(points_of(scan), points_of(first), rtol=0, atol=1e-7)
            np.testing.assert_array_equal(scan.colors, first.colors)
            assert scan.no_data == first.no_data and scan.units == first.units
            assert scan.crs is first.crs or pyproj.CRS(scan.crs).to_epsg() == 2154
            for field in list(first.fields)[3:]:
                # Each format has one depth of colour, and another follows as original_red.
                kept = [v for n, v in scan.fields.items() if n.split("original_")[-1] == field]
                is_colour = field in ("red", "green", "blue")
                kept += [scan.fields[field] / 257] if is_colour else []
                assert any(np.array_equal(v, first.fields[field]) for v in kept), (target, field)
            if target.endswith((".las", ".laz")) and "gps_time" in first.fields:
                kinds = (laspy.read(p).header.global_encoding for p in (source, folder / target))
                assert len({kind.gps_time_type for kind in kinds}) == 1


@pytest.mark.parametrize("point_format", range(11))
def test_every_field_survives_laz_for_other_readers_too(tmp_path, point_format):
    source = random_las(np.random.default_rng(0), tmp_path / "in.las", point_format)
    octoseg.write(octoseg.read(source), blank_labels(80), tmp_path / "out.laz")
    before = laspy.read(source)
    after = laspy.read(tmp_path / "out.laz", laz_backend=laspy.LazBackend.Laszip)
    for name in before.points.array.dtype.names:
        np.testing.assert_array_equal(after.points.array[name], before.points.array[name], name)
    for name in ("mins", "maxs", "point_count", "number_of_points_by_return"):
        np.testing.assert_allclose(getattr(after.header, name), getattr(before.header, name))


@pytest.mark.parametrize("version", ["1.3", "1.4"])
@pytest.mark.parametrize("suffix", [".las", ".laz"])
def test_waveforms_inside_the_file_stay_where_the_header_says(tmp_path, version, suffix):
    source = random_las(np.random.default_rng(0), tmp_path / "in.las", 4, version=version)
    with source.open("r+b") as stream:
        end = stream.seek(0, 2)
        VLRList([laspy.VLR("LASF_Spec", 65535, "", b"echo" * 99)]).write_to(stream, True)
        stream.seek(227)
        stream.write(struct.pack("<Q", end) + struct.pack("<QI", end, 1) * (version == "1.4"))
    scan = octoseg.read(source)
    for name in ("once", "twice"):
        scan = exported(scan, blank_labels(80), tmp_path / f"{name}{suffix}")
        content = scan.path.read_bytes()
        assert content[struct.unpack_from("<Q", content, 227)[0] + 60 :] == b"echo" * 99


def test_extra_bytes_declare_no_false_range(tmp_path):
    source = random_las(np.random.default_rng(0), tmp_path / "in.las", 6)
    octoseg.write(octoseg.read(source), random_labels(0, 80), tmp_path / "out.las")
    entries = laspy.read(tmp_path / "out.las").vlrs.get("ExtraBytesVlr")[0].extra_bytes_structs
    assert len(entries) == 7 and all(entry.min is entry.max is None for entry in entries)
    assert [entry.no_data is not None for entry in entries] == [True] * 3 + [False] * 4


@pytest.mark.parametrize("crs", [None, "EPSG:2154+5720", "EPSG:4979"])
def test_las_from_another_format_has_wkt_1_and_its_bit(tmp_path, crs):
    fields = dict(zip("xyz", np.eye(3) / 1000, strict=True)) | {"gps_time": np.arange(3) + 3e8}
    scan = octoseg.Scan(fields, 3, crs=crs and pyproj.CRS(crs).to_wkt(), stated_up="z")
    scan = scan.reframed(unit="deg" if crs == "EPSG:4979" else "m")
    octoseg.write(scan, blank_labels(3), tmp_path / "out.las")
    header = laspy.read(tmp_path / "out.las").header
    assert header.global_encoding.wkt
    assert header.global_encoding.gps_time_type == GpsTimeType.STANDARD
    texts = [record.string for record in header.vlrs.get("WktCoordinateSystemVlr")]
    assert [text.startswith(("COMPD_CS[", "GEOGCS[")) for text in texts] == [True] * bool(crs)


def with_count(path, count):
    content = bytearray(path.read_bytes())
    struct.pack_into(*(("<Q", content, 247) if content[25] >= 4 else ("<I", content, 107)), count)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("stated", [0, 100, 50_000, 50_211])
def test_a_count_that_is_too_low_drops_no_point(tmp_path, stated):
    def saved(name, *kind):
        rng = np.random.default_rng(0)
        return with_count(random_las(rng, tmp_path / name, kind[0], 50_212, kind[1]), stated)

    for path in (saved("a.las", 1, "1.2"), saved("b.las", 6, "1.4"), saved("c.laz", 6, "1.4")):
        assert len(octoseg.read(path)) == 50_212
    with pytest.raises(ScanError, match=f"gives {stated:,} points, but it holds 50,212"):
        octoseg.read(saved("d.laz", 1, "1.2"))


@pytest.mark.parametrize("tail", [bytes(4000), b"written by some other program" * 9])
def test_what_follows_the_points_is_not_taken_for_points(tmp_path, tail):
    path = random_las(np.random.default_rng(0), tmp_path / "a.las", 1, version="1.2")
    path.write_bytes(path.read_bytes() + tail)
    assert len(octoseg.read(path)) == 80


def test_other_formats_refuse_a_count_that_is_too_low(tmp_path):
    save_all(tmp_path)
    points = points_of(octoseg.read(tmp_path / "a.xyz"))
    paths = [save_ply(tmp_path / f"{text}.ply", points, text=text) for text in (True, False)]
    for path in [*paths, tmp_path / "binary.pcd"]:
        path.write_bytes(path.read_bytes().replace(b" %d\n" % COUNT, b" 100\n"))
        with pytest.raises(ScanError, match=f"gives 100 points, but it holds {COUNT}"):
            octoseg.read(path)


def test_importing_octoseg_leaves_laspy_alone():
    from octoseg.formats import las_reader  # noqa: F401

    assert laspy.vlrs.known.ExtraBytesStruct.scale.fget.__module__.startswith("laspy")
