import laspy
import numpy as np
import pytest

import octoseg
from octoseg.scan.labels import blank_labels


@pytest.mark.parametrize("suffix", [".las", ".laz"])
@pytest.mark.parametrize("count", [5, 13, 24])
def test_bytes_that_no_record_describes_survive_exports(tmp_path, suffix, count):
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.add_extra_dim(laspy.ExtraBytesParams("opaque", f"{count}u1"))
    header.vlrs.extract("ExtraBytesVlr")
    points = laspy.PackedPointRecord.zeros(4, header.point_format)
    points["opaque"] = values = np.arange(4 * count).reshape(4, count)
    with laspy.open(tmp_path / f"0{suffix}", "w", header=header) as writer:
        writer.write_points(points)

    scan, labels = octoseg.read(tmp_path / f"0{suffix}"), blank_labels(4)
    labels.confidence[:] = 0.5
    for name in "12":
        octoseg.write(scan, labels, tmp_path / f"{name}{suffix}")
        scan = octoseg.read(tmp_path / f"{name}{suffix}")
        assert np.array_equal(scan.fields["ExtraBytes"], values)
        assert (scan.fields["confidence"] == 0.5).all()
