"""What is known of a field follows it through every format and change of name."""

from itertools import product

import laspy
import numpy as np
import pytest

import octoseg
from octoseg.labels.labels import blank_labels
from tests.scan.test_round_trips import exported

BETWEEN = ["a.las", "a.ply", "a.label", "pointcept"]
COUNT = 50


def through(scan, folder, *names):
    for step, name in enumerate(names):
        (folder / str(step)).mkdir(parents=True)
        scan = exported(scan, blank_labels(len(scan)), folder / str(step) / name)
    return scan


def test_names_no_data_and_deep_colour_come_back_to_las(tmp_path):
    rng = np.random.default_rng(0)
    header = laspy.LasHeader(version="1.4", point_format=7)
    header.add_extra_dims(
        [
            laspy.ExtraBytesParams("Pulse width", "u2", no_data=[65535]),
            laspy.ExtraBytesParams("confidence", "u1", no_data=[255]),
        ]
    )
    las = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(COUNT, header=header))
    for name in ("X", "Y", "Z", "red", "green", "Pulse width"):
        las[name] = rng.integers(0, 2**16, COUNT)
    las.write(tmp_path / "in.las")
    first = octoseg.read(tmp_path / "in.las", unit="m", up="z")
    for index, names in enumerate(product(BETWEEN, repeat=2)):
        scan = through(first, tmp_path / str(index), *names, "out.las")
        assert scan.no_data == {"Pulse width": [65535], "original_confidence": [255]}, names
        assert "original_red" not in scan.fields
        for name in ("red", "green", "blue", "Pulse width"):
            np.testing.assert_array_equal(scan.fields[name], las[name])


def test_an_arrays_no_data_is_shared_among_its_properties(tmp_path):
    fields = dict(zip("xyz", np.eye(3), strict=True)) | {"normal": np.eye(3)}
    scan = octoseg.Scan(fields, 3, no_data={"normal": [7, 8, 9]}).reframed(unit="m", up="z")
    no_data = through(scan, tmp_path, "a.ply").no_data
    assert no_data == {"normal_0": [7], "normal_1": [8], "normal_2": [9]}


def read_codes(path, names):
    codes = ["12", "CP7", "Old oak", "cp7"]
    rows = (f"{n / 100},{n % 7},0.5,{codes[n % 4]},{name}\n" for n, name in enumerate(names))
    path.write_text("x,y,z,Field code,name\n" + "".join(rows))
    return octoseg.read(path, unit="m", up="z")


@pytest.mark.parametrize("between", BETWEEN)
def test_exports_hold_the_words_of_a_text_column(tmp_path, between):
    names = [f"point {n}" for n in range(4000)]  # more than one LAS record holds
    scan = through(read_codes(tmp_path / "in.csv", names), tmp_path, between, "out.laz")
    words = scan.remarks["words"]
    assert scan.fields["Field code"][:4].tolist() == [12, 13, 14, 13]
    assert words["Field code"] == {"13": "CP7", "14": "Old oak"}
    assert [words["name"][str(code)] for code in scan.fields["name"]] == names


def test_too_many_words_do_not_stop_an_export(tmp_path):
    first = read_codes(tmp_path / "in.csv", [f"P{n:0300}" for n in range(4000)])
    assert list(through(first, tmp_path, "a.ply").remarks["words"]) == ["Field_code"]
