"""`read` and `write`, for every format."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from octoseg.errors import ScanError
from octoseg.formats import arrays, datasets, tiles
from octoseg.formats.folders import FORMATS, READ_SUFFIXES, SUFFIXES, TEXT_SUFFIXES, output_paths
from octoseg.formats.limits import library_errors
from octoseg.formats.note import read_note
from octoseg.labels.labels import Labels
from octoseg.progress import Tick, no_tick, part_of
from octoseg.safe_write import make_folder, replacing
from octoseg.scan.scan import LoadPreview, Scan

PathLike = str | os.PathLike[str]


def read(
    path: PathLike | Sequence[PathLike],
    tick: Tick = no_tick,
    *,
    unit: str | None = None,
    up: str | None = None,
    on_preview: LoadPreview | None = None,
) -> Scan:
    """Read a scan, or several adjoining ones as one scene. Raises `ScanError`, naming the cause.

    `unit` and `up` override what the file says or its shape suggests. `on_preview` is shown the
    points that have come so far, now and then.
    """
    paths = [Path(own) for own in ([path] if isinstance(path, str | os.PathLike) else path)]
    if not paths or len({own.resolve() for own in paths}) < len(paths):
        raise ScanError("a scene needs one or more files, each given once")
    scans: list[Scan] = []
    for index, own in enumerate(paths):
        if on_preview and index and index & (index - 1) == 0:
            on_preview(tiles.join(scans) if index > 1 else scans[0])
        own_tick = part_of(tick, index / len(paths), (index + 1) / len(paths))
        scans.append(_read_one(own, own_tick, None if index else on_preview))
    return (tiles.join(scans) if len(scans) > 1 else scans[0]).reframed(unit, up)


def _read_one(path: Path, tick: Tick, on_preview: LoadPreview | None) -> Scan:
    try:
        layout = datasets.layout_of(path)
        scan = layout.read_scene(path) if layout else _read_file(path, tick, on_preview)
        if len(scan) == 0:
            raise ScanError("the file holds no points")
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from error
    except OSError as error:
        raise ScanError(f"{error.filename or path}: {error.strerror or error}") from error
    except MemoryError as error:
        raise ScanError(f"{path}: it holds more than fits in memory") from error
    return scan


def _read_file(path: Path, tick: Tick, on_preview: LoadPreview | None) -> Scan:
    if arrays.is_pointcept(path):
        return arrays.read_pointcept(path)
    if path.suffix.lower() == ".label":
        return arrays.read_kitti(path)
    if path.suffix.lower() == ".octoseg":  # not even opened, which would drop the lock on it
        raise ScanError("this is a project, not a scan; export its labels first")
    status = path.stat()
    scan = _read_by_signature(path, tick, on_preview)
    return replace(scan, stamp=(status.st_size, status.st_mtime_ns))


def _read_by_signature(path: Path, tick: Tick, on_preview: LoadPreview | None) -> Scan:
    """Each format's library is loaded only when a file needs it."""
    with path.open("rb") as stream:
        signature, suffix = stream.read(8), path.suffix.lower()
    if not signature:
        raise ScanError("the file is empty")
    if signature.startswith(b"LASF"):
        from octoseg.formats.las_reader import read_las

        return read_las(path, tick, on_preview)
    if signature.startswith(b"ply"):
        from octoseg.formats.ply_reader import read_ply

        return read_ply(path, tick, on_preview)
    if signature == b"ASTM-E57":
        from octoseg.formats.e57_reader import read_e57

        return read_e57(path, tick, on_preview)
    if signature.startswith(b"# .PCD") or suffix == ".pcd":
        from octoseg.formats.pcd_reader import read_pcd

        return read_pcd(path)
    if suffix in TEXT_SUFFIXES:
        from octoseg.formats.text_reader import read_text

        return read_text(path, tick, on_preview)
    raise ScanError(f"not a {FORMATS} file of points")


def read_remarks(path: Path) -> Mapping[str, Any]:
    """What `write` noted in a file, without reading its points."""
    from octoseg.formats.las_reader import read_las_note
    from octoseg.formats.ply_reader import read_ply_note

    with library_errors():
        note = read_ply_note(path) if path.suffix.lower() == ".ply" else read_las_note(path)
    return read_note(note, ()).get("remarks", {})


def write(
    scan: Scan,
    result: Labels,
    path: PathLike,
    *,
    overwrite_input: bool = False,
    remarks: Mapping[str, Any] | None = None,
    tick: Tick = no_tick,
) -> None:
    """Write the scan with its labels, in the format that the suffix names.

    For a scene of several tiles, `path` may be a folder, which gets a file for each.
    """
    path, remarks = Path(path), remarks or {}
    if any(len(values) != len(scan) for values in result.as_fields().values()):
        raise ScanError(f"{path}: the labels are not for this scan's {len(scan):,} points")
    parts, paths = [(scan, result, dict[str, str]())], [path]
    if scan.tiles and (path.is_dir() or path.suffix.lower() not in READ_SUFFIXES):
        parts, paths = list(tiles.divided(scan, result)), output_paths(scan.paths, path)
        make_folder(path)
    for own in paths:
        check_destination(own, () if overwrite_input else scan.paths)
    with ExitStack() as files:  # none takes its place until all are written
        for index, (own, (part, labels, more)) in enumerate(zip(paths, parts, strict=True)):
            stream = files.enter_context(replacing(own, ScanError))
            own_tick = part_of(tick, index / len(paths), (index + 1) / len(paths))
            _write_one(part, labels, {**remarks, **more}, own, stream, own_tick)
        tick(1)


def _write_one(
    scan: Scan, labels: Labels, remarks: dict[str, Any], path: Path, stream: BinaryIO, tick: Tick
) -> None:
    try:
        if path.suffix.lower() == ".ply":
            from octoseg.formats.ply_writer import write_ply

            write_ply(scan, labels, remarks, stream, tick)
        else:
            from octoseg.formats.las_writer import write_las

            write_las(scan, labels, remarks, stream, path.suffix.lower() == ".laz", tick)
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from error


def check_destination(
    path: Path, sources: Sequence[Path] = (), suffixes: tuple[str, ...] = SUFFIXES
) -> None:
    """Refuse now what `write` would refuse after a long run."""
    if path.suffix.lower() not in suffixes:
        raise ScanError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    if not path.parent.is_dir():
        raise ScanError(f"{path}: the folder {path.parent} does not exist")
    if path.exists() and any(own.exists() and path.samefile(own) for own in sources):
        raise ScanError(f"{path}: this is the input; choose another name")
