"""`read` and `write`, for every format."""

import os
from dataclasses import replace
from pathlib import Path

from octoseg.errors import ScanError
from octoseg.progress import Tick, no_tick
from octoseg.safe_write import replacing
from octoseg.scan import arrays, datasets
from octoseg.scan.labels import Labels
from octoseg.scan.scan import Scan

SUFFIXES = (".las", ".laz", ".ply")


def read(path: str | os.PathLike[str], tick: Tick = no_tick) -> Scan:
    """Read a LAS, LAZ or PLY file, or a data set's scene. Raises `ScanError`, naming the cause."""
    path = Path(path)
    try:
        layout = datasets.layout_of(path)
        scan = layout.read_scene(path) if layout else _read_file(path, tick)
        if len(scan) == 0:
            raise ScanError("the file holds no points")
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from error
    except OSError as error:
        raise ScanError(f"{error.filename or path}: {error.strerror or error}") from error
    except MemoryError as error:
        raise ScanError(f"{path}: its header promises more than fits in memory") from error
    return scan


def _read_file(path: Path, tick: Tick) -> Scan:
    if arrays.is_pointcept(path):
        return arrays.read_pointcept(path)
    if path.suffix.lower() == ".label":
        return arrays.read_kitti(path)
    if path.suffix.lower() == ".octoseg":  # not even opened, which would drop the lock on it
        raise ScanError("this is a project, not a scan; export its labels first")
    status = path.stat()
    return replace(_read_by_signature(path, tick), stamp=(status.st_size, status.st_mtime_ns))


def _read_by_signature(path: Path, tick: Tick) -> Scan:
    with path.open("rb") as stream:
        signature = stream.read(4)
    if signature == b"LASF":
        from octoseg.scan.las_reader import read_las

        return read_las(path, tick)
    if signature.startswith(b"ply"):
        from octoseg.scan.ply_reader import read_ply

        return read_ply(path, tick)
    raise ScanError("not a LAS, LAZ or PLY file" if signature else "the file is empty")


def write(
    scan: Scan,
    result: Labels,
    path: str | os.PathLike[str],
    *,
    overwrite_input: bool = False,
    tick: Tick = no_tick,
) -> None:
    """Write the scan with its labels, in the format that the suffix names."""
    path = Path(path)
    check_destination(path, None if overwrite_input else scan.path)
    if any(len(values) != len(scan) for values in result.as_fields().values()):
        raise ScanError(f"{path}: the labels are not for this scan's {len(scan):,} points")
    with replacing(path, ScanError) as stream:
        try:
            if path.suffix.lower() == ".ply":
                from octoseg.scan.ply_writer import write_ply

                write_ply(scan, result, stream)
            else:
                from octoseg.scan.las_writer import write_las

                write_las(scan, result, stream, path.suffix.lower() == ".laz", tick)
        except ScanError as error:
            raise ScanError(f"{path}: {error}") from error
        tick(1)


def check_destination(
    path: Path, source: Path | None = None, suffixes: tuple[str, ...] = SUFFIXES
) -> None:
    """Refuse now what `write` would refuse after a long run."""
    if path.suffix.lower() not in suffixes:
        raise ScanError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    if not path.parent.is_dir():
        raise ScanError(f"{path}: the folder {path.parent} does not exist")
    if source is not None and path.exists() and source.exists() and path.samefile(source):
        raise ScanError(f"{path}: this is the input; choose another name")


def scans_in(path: Path, split: datasets.Split = "all") -> list[Path]:
    """The scans of a folder or the scenes of a data set, by name; or the one that `path` is."""
    if not path.is_dir() or datasets.layout_of(path) or arrays.is_pointcept(path):
        return [path]
    scans = datasets.scenes_in(path, split) or sorted(
        p for p in path.iterdir() if p.suffix.lower() in SUFFIXES
    )
    if not scans:
        raise ScanError(
            f"{path}: holds no LAS, LAZ or PLY file, and no data set that Octoseg knows"
        )
    return scans


def output_name(path: Path) -> str:
    """The name that a scan's labelled copy takes in a folder."""
    layout = datasets.layout_of(path)
    if layout:
        return f"{layout.scene_name(path)}.ply"
    return path.name if path.suffix.lower() in SUFFIXES else f"{path.stem}.ply"
