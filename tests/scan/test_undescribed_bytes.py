import laspy
import numpy as np
import pytest

import octoseg
from octoseg.labels.labels import blank_labels


@pytest.mark.parametrize("suffix", [".las", ".laz"])
@pytest.mark.parametrize("count", [5, 13, 24])
@pytest.mark.parametrize("name", ["ExtraBytes", "opaque"])
def test_bytes_without_a_type_or_a_record_survive_exports(tmp_path, suffix, count, name):
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.add_extra_dim(laspy.ExtraBytesParams("opaque", f"{count}u1"))
    if name == "ExtraBytes":
        header.vlrs.extract("ExtraBytesVlr")
    points = laspy.PackedPointRecord.zeros(4, header.point_format)
    points["opaque"] = values = np.arange(4 * count).reshape(4, count)
    with laspy.open(tmp_path / f"0{suffix}", "w", header=header) as writer:
        writer.write_points(points)

    scan = octoseg.read(tmp_path / f"0{suffix}")
    labels = blank_labels(4)
    labels.confidence[:] = 0.5
    for stem in "12":
        octoseg.write(scan, labels, tmp_path / f"{stem}{suffix}")
        scan = octoseg.read(tmp_path / f"{stem}{suffix}")
        assert np.array_equal(scan.fields[name], values)
        assert (scan.fields["confidence"] == 0.5).all()
