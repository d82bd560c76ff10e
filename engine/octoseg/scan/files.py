"""`read` and `write`, for every format."""

import os
from pathlib import Path

from octoseg.errors import ScanError
from octoseg.progress import Tick, no_tick
from octoseg.safe_write import replacing
from octoseg.scan.labels import Labels
from octoseg.scan.scan import Scan

SUFFIXES = (".las", ".laz", ".ply")


def read(path: str | os.PathLike[str], tick: Tick = no_tick) -> Scan:
    """Read a LAS, LAZ or PLY file. Raises `ScanError`, naming the file and the cause."""
    path = Path(path)
    try:
        with path.open("rb") as stream:
            signature = stream.read(4)
        if signature == b"LASF":
            from octoseg.scan.las_reader import read_las

            scan = read_las(path, tick)
        elif signature.startswith(b"ply"):
            from octoseg.scan.ply import read_ply

            scan = read_ply(path)
        else:
            raise ScanError("not a LAS, LAZ or PLY file" if signature else "the file is empty")
        if len(scan) == 0:
            raise ScanError("the file holds no points")
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from error
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror or error}") from error
    except MemoryError as error:
        raise ScanError(f"{path}: its header promises more than fits in memory") from error
    return scan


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
                from octoseg.scan.ply import write_ply

                write_ply(scan, result, stream)
            else:
                from octoseg.scan.las_writer import write_las

                write_las(scan, result, stream, path.suffix.lower() == ".laz", tick)
        except ScanError as error:
            raise ScanError(f"{path}: {error}") from error
        tick(1)


def check_destination(path: Path, source: Path | None = None) -> None:
    """Refuse now what `write` would refuse after a long run."""
    if path.suffix.lower() not in SUFFIXES:
        raise ScanError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")
    if not path.parent.is_dir():
        raise ScanError(f"{path}: the folder {path.parent} does not exist")
    if source is not None and path.exists() and source.exists() and path.samefile(source):
        raise ScanError(f"{path}: this is the input; choose another name, or ask to overwrite it")


def scans_in(path: Path) -> list[Path]:
    """The scans of a folder, by name; or the file itself."""
    if not path.is_dir():
        return [path]
    scans = sorted(inside for inside in path.iterdir() if inside.suffix.lower() in SUFFIXES)
    if not scans:
        raise ScanError(f"{path}: holds no LAS, LAZ or PLY file")
    return scans
