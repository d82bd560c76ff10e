import numpy as np
import pytest

import octoseg
from octoseg.errors import ScanError
from octoseg.formats import text_reader
from tests.scan.samples import points_of

SURVEY = [[770500.05, 6277548.17, 20.85], [770501.3, 6277528.88, -1.5]]


def read(tmp_path, text, encoding="utf-8", name="a.txt"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return octoseg.read(tmp_path / name)


@pytest.mark.parametrize(
    ("header", "row", "others"),
    [
        ("X (m) Y (m) Z (m) R G B", "{x} {y} {z} 1 2 3", ["R", "G", "B"]),
        ("X [m] Y [m] Z [m] Time [s]", "{x} {y} {z} 7", ["Time [s]"]),
        ("X in m Y in m Z in m", "{x} {y} {z}", []),
        ("X Coordinate Y Coordinate Z Coordinate Class", "{x} {y} {z} 2", ["Class"]),
        ("Point X Point Y Point Z", "{x} {y} {z}", []),
        ("Point ID X Y Z Intensity", "{n} {x} {y} {z} 9", ["Point ID", "Intensity"]),
        (
            "Pt No. Easting Northing Height Field Code",
            "{n} {x} {y} {z} 9",
            ["Pt No.", "Field Code"],
        ),
        (
            "GPS Time Class X Y Z Return Number",
            "5.5 2 {x} {y} {z} 1",
            ["GPS Time", "Class", "Return Number"],
        ),
        ("X Y Z Echo Width Pulse Shape", "{x} {y} {z} 1 2", ["column_4", "column_5"]),
        ('"X" "Y" "Z"', '"{n}" {x} {y} {z}', ["row_name"]),
        ("X\tY\tZ", "P{n}\t{x}\t{y}\t{z}", ["row_name"]),
        ("time X Y Z", "{n} 5.5 {x} {y} {z}", ["row_name", "time"]),
        ("ID X Y Z", "{n} 1{n} {x} {y} {z}", ["row_name", "ID"]),
        ("ID X Y Z", "{n} {x} {y} {z} 7", ["ID", "column_5"]),
        ("X Y Z", "{x} {y} {z} 7", ["column_4"]),
        (",X,Y,Z", "{n},{x},{y},{z}", ["row_name"]),
        (",X,Y,Z", ",{x},{y},{z}", []),
        ("X Y Z GPS Time", "{n} {x} {y} {z} 1", ["row_name", "GPS Time"]),
        ("X Y Z Scalar field", "P{n} {x} {y} {z} 1.5", ["row_name", "Scalar field"]),
        ("Class X Y Z GPS Time", "{n} 2 {x} {y} {z} 1.5", ["row_name", "Class", "GPS Time"]),
        ("ID X Y Z Range Width", "{n} {x} {y} {z} 1.5 2", ["ID", "Range", "Width"]),
        ("Stamp X Y Z", "2024-01-0{n} 10:11:12 {x} {y} {z}", ["Stamp", "Stamp time"]),
        ("0,1,2", "{x},{y},{z}", []),
        (",0,1,2,3", "{n},{x},{y},{z},7", ["row_name", "intensity"]),
        ("V1,V2,V3", "{x},{y},{z}", []),
        ('"V1" "V2" "V3"', '"{n}" {x} {y} {z}', ["row_name"]),
        ("Normals:0,Points:0,Points:1,Points:2", "1,{x},{y},{z}", ["Normals:0"]),
        ("Easting,Northing,RL", "{x},{y},{z}", []),
        ("Z (sd),X (raw),X,Y,Elevation (m AOD)", "1,2,{x},{y},{z}", ["Z (sd)", "X (raw)"]),
        ("", "{x} {y} {z} EP", ["column_4"]),
        ("Flown 4 1 2027\nX Y Z", "{x} {y} {z}", []),
        ("X\tY\tZ\tNote", "{x}\t{y}\t{z}\tpoint {n}", ["Note"]),
    ],
)
def test_no_header_shifts_the_columns(tmp_path, header, row, others):
    rows = [row.format(n=n + 1, x=x, y=y, z=z) for n, (x, y, z) in enumerate(SURVEY)]
    scan = read(tmp_path, "\n".join([header, *rows]))
    assert points_of(scan).tolist() == SURVEY
    assert [name for name in scan.fields if name not in ("x", "y", "z")] == others


@pytest.mark.parametrize(
    "header",
    ["X (US ft) Y (US ft) Z (US ft)", "X Y Z\nusft usft usft", "x_ftUS y_ftUS z_ftUS"],
)
def test_units_are_taken_from_the_header(tmp_path, header):
    assert read(tmp_path, f"{header}\n1.5 2.5 3.5\n").units.name == "us-ft"


@pytest.mark.parametrize(
    ("header", "units", "up"),
    [
        ("Easting (m),Northing (m),Elevation (m AOD)", (1, 1), "z"),
        ("E (Int. Feet),N (Int. Feet),Elev_ft_NAVD88", (0.3048, 0.3048), "z"),
        ("X (km),Y (km),Z (m)", (1000, 1), None),
        ("X [in],Y [in],Z [in]", (0.0254, 0.0254), None),
        ("East (OSGB36),North (OSGB36),Height in ODN", None, "z"),
    ],
)
def test_titles_state_their_units_whatever_else_they_say(tmp_path, header, units, up):
    scan = read(tmp_path, f"{header}\n1.5,2.5,3.5\n")
    assert (scan.stated_units, scan.stated_up) == (units, up)
    assert (scan.frame.basis == "stated") == bool(units and up)


def read_columns(tmp_path, *columns):
    np.savetxt(tmp_path / "a.txt", np.column_stack(columns), fmt="%.4f")
    return octoseg.read(tmp_path / "a.txt")


def test_a_first_column_that_only_rises_is_not_taken_for_x(tmp_path):
    points = np.random.default_rng(0).random((60, 3)) * 9
    grid = np.column_stack([np.zeros(60), np.arange(60) / 2, points[:, 2]])
    for first in (345678 + np.arange(60) // 2 / 1000, np.arange(60)):
        for rest in (points, points + SURVEY[0], (points * 1000).round(), grid):
            with pytest.raises(ScanError, match="first column only rises"):
                read_columns(tmp_path, first, rest)


def test_points_that_are_sorted_by_x_are_read(tmp_path):
    rng = np.random.default_rng(0)
    points = np.column_stack([np.sort(rng.random(60)), rng.random((60, 2))]) * 9
    normals = points / np.linalg.norm(points, axis=1, keepdims=True)
    by_rows = np.column_stack([np.arange(60) / 10, np.zeros(60), points[:, 2]])
    by_columns = np.column_stack([np.arange(60) // 6 / 2, np.arange(60) % 6 / 2, points[:, 2]])
    for xyz, rest in [
        (points, rng.integers(0, 256, (60, 3))),
        (points, normals),
        (points + SURVEY[0], rng.random(60)),
        (points + SURVEY[0], rng.random((60, 20))),
        (by_rows, rng.random(60)),
        (by_columns, rng.random(60)),
    ]:
        np.testing.assert_allclose(points_of(read_columns(tmp_path, xyz, rest)), xyz, atol=1e-4)


@pytest.mark.parametrize("shape", [(20, 30), (9, 3000)])
def test_a_matrix_of_heights_is_not_taken_for_points(tmp_path, shape):
    rows, columns = np.indices(shape)
    for heights in (20 + np.sin(rows + columns), np.random.default_rng(0).random(shape)):
        with pytest.raises(ScanError, match="matrix of heights"):
            read_columns(tmp_path, heights)


@pytest.mark.parametrize(
    ("declared", "cell"),
    [("-3.4028234663852886e+38", "-3.402823e+38"), ("-9999.900390625", "-9999.9"), ("nan", "nan")],
)
def test_a_grids_no_data_may_be_rounded(tmp_path, declared, cell):
    header = f"ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 2\nNODATA_value {declared}\n"
    assert read(tmp_path, f"{header}0 {cell} 6\n").fields["z"].tolist() == [0, 6]


def test_a_text_ply_may_have_decimal_commas(tmp_path):
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat ascii 1.0\nelement vertex 1\n{properties}end_header\n"
    assert points_of(read(tmp_path, f"{header}1,5 2 -0,25\n")).tolist() == [[1.5, 2, -0.25]]
    with pytest.raises(ScanError, match=r"1,234\.5"):
        read(tmp_path, f"{header}1,234.5 2 3\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-8-sig", "cp1252"])
def test_any_usual_encoding_reads_alike(tmp_path, encoding):
    scan = read(tmp_path, "x\ty\tz\tH\u00f6he\r\n1.5\t2\t3\t7\r\n4\t5\t6\t8\r\n", encoding)
    assert points_of(scan).tolist() == [[1.5, 2, 3], [4, 5, 6]]
    assert scan.fields["H\u00f6he"].tolist() == [7, 8]


@pytest.mark.parametrize(
    ("separator", "group", "decimal"),
    [("\t", " ", ","), (";", "\u00a0", ","), (";", ".", ","), (";", "'", "."), (",", ",", ".")],
)
def test_thousands_marks_are_read_where_they_can_be_nothing_else(
    tmp_path, separator, group, decimal
):
    marks = str.maketrans({",": group, ".": decimal})
    rows = (separator.join(f'"{v:,.2f}"'.translate(marks) for v in row) for row in SURVEY)
    scan = read(tmp_path, "\n".join([separator.join("xyz"), *rows]))
    assert points_of(scan).tolist() == SURVEY


@pytest.mark.parametrize("rows_at_once", [2, 100])
def test_a_column_may_mix_numbers_and_words(tmp_path, monkeypatch, rows_at_once):
    monkeypatch.setattr(text_reader, "ROWS_AT_ONCE", rows_at_once)
    codes = ["12", "3", "CP7", "40", "TREE", "cp7", ""]
    scan = read(tmp_path, "x,y,z,code\n" + "".join(f"1.5,2,3,{code}\n" for code in codes))
    assert scan.fields["code"].tolist() == [12, 3, 41, 40, 42, 41, 0]


@pytest.mark.parametrize("corner", ["xllcorner 10\nyllcorner 20", "XLLCENTER 11\nYLLCENTER 21"])
def test_an_esri_grid_gives_a_point_for_each_cell(tmp_path, corner):
    text = f"ncols 3\nnrows 2\n{corner}\ncellsize 2\nNODATA_value -1\n1.5 2 -1\n4 5\n6\n"
    assert points_of(read(tmp_path, text, name="a.asc")).tolist() == [
        [11, 23, 1.5],
        [13, 23, 2],
        [11, 21, 4],
        [13, 21, 5],
        [15, 21, 6],
    ]


def test_ptx_scans_are_posed_and_lose_their_empty_rays(tmp_path):
    header = "2\n1\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n{}\n0 0 1 0\n{} 1\n"
    text = header.format("1 0 0 0\n0 1 0 0", "0 0 0") + "1 2 3 0.25 9 8 7\n0 0 0 0.5\n"
    text += header.format("0 1 0 0\n-1 0 0 0", "10 20 30") + "0.0 0.0 0.0 0.5 0 0 0\n"
    scan = read(tmp_path, text + "1 2 3 0.75 1 2 3\n", name="a.ptx")
    assert points_of(scan).tolist() == [[1, 2, 3], [8, 21, 33]]
    assert scan.intensity.tolist() == [0.25, 0.75]
    assert scan.colors.tolist() == [[9, 8, 7], [1, 2, 3]]
    assert scan.fields["scan_index"].tolist() == [0, 1]
    with pytest.raises(ScanError, match="cut off: it holds 1 of its 2"):
        read(tmp_path, text, name="a.ptx")


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z,class\n1.5,2,3,7\n4,5,-6e1,8\n",
        "\ufeffSite 4, 2026\r\n\r\nX;Y;Z;class;\r\n1,5;2;3;7;\r\n;;;;\r\n4;5;-60;8;\r\n",
        '"class","Northing","Easting","Elevation"\r"7","2","1,5","3"\r"8","5","4","-60"',
        "# made by hand\n# x y z class\n  1.5 \t2   3 7 \n\n# more\n4 5 -60 8\n",
        "//X\tY\tZ\tclass\n2\n1.5\t2\t3\t7\n4\t5\t-60\t8\n",
        "class,x,y,z\n7,1.5,2,3\n8,4,5,-60\nEnd of file\n",
        "x,y,z,class\n1.5,2,3,7\n4,5,-60,8\nEND\n",
        "x y z class\n1.5 2 3 7\n4 5 -60 8\nEND\n",
        "\ufeffX,Y,Z,class\n1.5,2,3,7\n\ufeffX,Y,Z,class\n4,5,-60,8\n(2 rows)\n",
        "x, y, z, class\nm, m, m, -\n1.5, 2, 3, 7\n4, 5, -60, 8\n",
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    scan = octoseg.read(tmp_path / "a.txt")
    assert points_of(scan).tolist() == [[1.5, 2, 3], [4, 5, -60]]
    assert (scan.fields["class"].tolist(), len(scan.fields)) == ([7, 8], 4)


def test_text_keeps_nan_points_words_and_units(tmp_path):
    text = "name,x (ft),y (ft),z (ft)\noak,1,2,3\nelm,nan,NaN,nan\noak,4,5,6\n"
    (tmp_path / "a.csv").write_text(text)
    scan = octoseg.read(tmp_path / "a.csv")
    assert (scan.fields["name"].tolist(), scan.units) == ([1, 2, 1], (0.3048, 0.3048))
    assert np.isnan(scan.fields["x"]).tolist() == [False, True, False]


def test_pts_may_hold_several_scans(tmp_path):
    (tmp_path / "a.pts").write_text("1\n1.5 2 3 -900 1 2 3\n2\n4 5 6 20 4 5 6\n7 8 9 0 7 8 9\n")
    scan = octoseg.read(tmp_path / "a.pts")
    assert (scan.intensity.tolist(), scan.colors[:, 0].tolist()) == ([-900, 20, 0], [1, 4, 7])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x,y,z\n1,2,3\n4,five,6\n", "line 3: 'five'"),
        (b"x,y,z\n1,2.0.1,3\n4,5,6\n", "line 2: '2.0.1'"),
        (b"x;y;z\n1,5;2,5;3\n2,5;2,5;3\n1.004;5;6\n", "line 4: .* thousands mark"),
        (b"x y z\n770 500,05 6 277 548,17 20,85\n", "thousands marks"),
        (b"770,500.05,6,277,548.17,20.85\n", "thousands marks"),
        (b"x,y,z\n500,05,548,17,20,85\n", "decimal marks too"),
        (b"Survey Day Flight Line X Y Z Plot Code\n1 2 3 4.5 5.5 6.5 7\n", "9 words over 7"),
        (b"x y z\n500 548 20 1\n501 549 21 2\n", "a column more"),
        (b"x,y,z,intensity\n1,2,3,4\n1,2,3,high\n", "line 3: 'high'"),
        (b"DSAA\n3 1\n0 2\n0 1\n0 9\n1.5 2.5 3.5\n", "raster"),
        (b"ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n", "3 of its 6 cells"),
        (b"\0\1\2" * 99, "not plain text"),
        (b"1 2 3\n4 5 6\n7 8", "line 3: it has no z"),
        (b"a,b,c\n1,2,3\n", "do not name x, y and z"),
        (b"1,10.5,20.5,3.5\n2,11.5,21.5,3.5\n", "first column"),
        (b"0,1,2\n3,4,5\n", "a point, or the columns' numbers"),
        (b"x,y,z\n1,2,3\ny,x,z\n5,4,6\n", "line 3: 'y'"),
        (b"x (km),y (km),z\n1,2,3\n", "needs a unit too"),
        (b"just some notes\n", "three numbers"),
    ],
)
def test_ambiguous_or_faulty_text_names_the_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ScanError, match=message):
        octoseg.read(tmp_path / "a.csv")
