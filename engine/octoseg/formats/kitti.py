"""SemanticKITTI: a `.bin` of float32 x, y, z and intensity, and a `.label` of packed labels."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import OverwriteError, ScanError
from octoseg.formats import side_files
from octoseg.formats.limits import check_size
from octoseg.formats.numbering import ClassList, Numbering, decode
from octoseg.labels.labels import UNLABELLED, Labels
from octoseg.safe_write import replacing
from octoseg.scan.scan import Scan

SUFFIXES = (".bin", ".label")
POINTS_FOLDER = "velodyne"
LABELS_FOLDER = "labels"
POINT_BYTES = 16
FIRST_NUMBER = 1
MAX_NUMBER = 2**16 - 1
FARTHEST_POINT = 1e8  # metres; other programs' .bin files give wilder values as float32
# The table's names for what only Octoseg knows of the labels.
LABEL_COLUMNS = ("confidence", "reviewed")


class KittiOriginal(NamedTuple):
    rows: NDArray[np.float32]  # (n, 4), as in the `.bin`
    numbering: Numbering
    files: "KittiFiles"
    has_table: bool


class KittiFiles(NamedTuple):
    labels: Path
    points: Path
    note: Path
    table: Path

    @classmethod
    def beside(cls, path: Path) -> "KittiFiles":
        labels = path if path.suffix.lower() == ".label" else path.with_suffix(".label")
        return cls(
            labels,
            points=path if path != labels else path.with_suffix(".bin"),
            note=labels.with_name(f"{labels.name}.json"),
            table=labels.with_name(f"{labels.name}.npy"),
        )

    @classmethod
    def of(cls, path: Path) -> "KittiFiles":
        """The other of the pair lies beside `path`, or in its own folder as in the data set."""
        files = cls.beside(path)
        sequence = path.absolute().parent.parent
        if not files.points.exists():
            return files._replace(points=sequence / POINTS_FOLDER / files.points.name)
        if not files.labels.exists() and path.absolute().parent.name == POINTS_FOLDER:
            return cls.beside(sequence / LABELS_FOLDER / files.labels.name)._replace(points=path)
        return files


def frames_in(folder: Path) -> list[Path]:
    """The scans of a sequence's folder, or of its `velodyne`."""
    points = folder if folder.resolve().name == POINTS_FOLDER else folder / POINTS_FOLDER
    return sorted(points.glob("[!.]*.bin"))


def read_kitti(path: Path) -> Scan:
    files = KittiFiles.of(path)
    rows = _read_points(files.points)
    table = side_files.load_table(files.table, len(rows))
    label_columns = {name: table.pop(name) for name in LABEL_COLUMNS if name in table}
    labels = None
    numbering = Numbering.blank(FIRST_NUMBER)
    if files.labels.exists():
        packed = np.fromfile(files.labels, "<u4")
        if len(packed) != len(rows):
            raise ScanError(f"has {len(packed):,} labels for {len(rows):,} points")
        labels, numbering = decode(
            semantic=packed & MAX_NUMBER,
            instance=packed >> 16,
            class_list=side_files.class_list_in(files.note),
            first=FIRST_NUMBER,
        )
        labels = replace(labels, **label_columns)
    return side_files.scan_from(
        path,
        rows[:, :3],
        {"intensity": rows[:, 3]},
        labels,
        table=table,
        note=files.note,
        original=KittiOriginal(rows, numbering, files, has_table=bool(table)),
    )


def write_kitti(scan: Scan, labels: Labels, path: Path, overwrite: bool) -> None:
    """`path` is the `.label`, and the other files go beside it."""
    files = KittiFiles.beside(path)
    original = scan.original if isinstance(scan.original, KittiOriginal) else None
    _check_destination(files, original)
    try:
        packed, rows, class_list = encoded(scan, labels)
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from error
    columns = side_files.table_columns(scan) if original is None or original.has_table else {}
    columns |= {name: v for name, v in labels.as_fields().items() if name in LABEL_COLUMNS}
    contents = {
        files.labels: packed.tobytes(),
        files.points: rows.tobytes(),
        files.note: side_files.note_for(scan, labels, {0: UNLABELLED} | class_list),
        files.table: side_files.table_file(columns),
    }
    for file, content in contents.items():  # all are checked before any is replaced
        if not overwrite and file.is_file() and file.read_bytes() != content:
            raise OverwriteError(file, "it is not what would be written")
    with ExitStack() as streams:
        for file, content in contents.items():
            streams.enter_context(replacing(file, ScanError)).write(content)


def encoded(
    scan: Scan, labels: Labels
) -> tuple[NDArray[np.uint32], NDArray[np.float32], ClassList]:
    """The contents of the `.label` and of the `.bin`, and the class list."""
    original = scan.original if isinstance(scan.original, KittiOriginal) else None
    numbering = original.numbering if original else Numbering.blank(FIRST_NUMBER)
    semantic, instance, class_list = numbering.encode(labels)
    if (largest := instance.max()) > MAX_NUMBER:
        raise ScanError(f"this format holds instance ids up to {MAX_NUMBER:,}, not {largest:,}")
    if (largest := max(class_list, default=0)) > MAX_NUMBER:
        raise ScanError(
            f"this format holds class numbers up to {MAX_NUMBER:,}, "
            f"so {class_list[largest]} cannot be {largest:,}"
        )
    packed = instance.astype("<u4") << 16 | semantic.astype("<u4")
    return packed, original.rows if original else _as_rows(scan), class_list


def _read_points(path: Path) -> NDArray[np.float32]:
    count, rest = divmod(path.stat().st_size, POINT_BYTES)
    check_size(count, POINT_BYTES)
    rows = np.fromfile(path, "<f4", count=4 * count).reshape(-1, 4)
    is_nuscenes = path.name.lower().endswith(".pcd.bin")  # five values a point
    with np.errstate(invalid="ignore"):
        is_foreign = rows[:1].tobytes().startswith(b"CCB") or (abs(rows) > FARTHEST_POINT).any()
    if rest or is_nuscenes or is_foreign:
        raise ScanError(
            "not a KITTI scan of float32 x, y, z and intensity, or cut off; "
            "export another program's .bin as LAS or PLY"
        )
    return rows


def _as_rows(scan: Scan) -> NDArray[np.float32]:
    rows = np.zeros((len(scan), 4), "<f4")
    rows[:, :3] = side_files.float32_points(scan)
    if scan.intensity is not None:
        rows[:, 3] = scan.intensity / np.nanmax(scan.intensity)
    return rows


def _check_destination(files: KittiFiles, original: KittiOriginal | None) -> None:
    for source in original.files[:2] if original else ():
        for file in files[:2]:
            if file.exists() and source.exists() and file.samefile(source):
                raise ScanError(f"{file}: this is the input; choose another name")
    if files.points.exists() and not files.note.exists():
        raise ScanError(
            f"{files.points}: would be replaced, and Octoseg did not write it; choose another name"
        )
