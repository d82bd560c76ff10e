"""`read` and `write`, for every format."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from octoseg.errors import ScanError
from octoseg.formats import datasets, kitti, pointcept, provenance, tiles
from octoseg.formats.folders import FORMATS, READ_SUFFIXES, SUFFIXES, TEXT_SUFFIXES, output_paths
from octoseg.formats.identity import scan_identity
from octoseg.formats.limits import library_errors, named_errors
from octoseg.formats.note import read_note
from octoseg.labels.labels import CLASS_NUMBERS, Labels
from octoseg.progress import Tick, no_tick, part_of
from octoseg.safe_write import make_folder, replacing
from octoseg.scan.scan import LoadPreview, Scan

PathLike = str | os.PathLike[str]
ON_DISK_FROM = 20_000_000  # points, from which a scan that stays open is read `on_disk`


def read(
    path: PathLike | Sequence[PathLike],
    tick: Tick = no_tick,
    *,
    unit: str | None = None,
    up: str | None = None,
    on_preview: LoadPreview | None = None,
    only_geometry: bool = False,
    on_disk: bool = False,
) -> Scan:
    """Read a scan, or several adjoining ones as one scene. Raises `ScanError`, naming the cause.

    `unit` and `up` override what the file says or its shape suggests. `on_preview` is shown the
    points that have come so far, now and then. With `only_geometry`, one LAZ file's other fields
    may stay compressed: the scan can then be segmented and measured, but written only as LAZ.
    With `on_disk`, the records of LAS and LAZ files are kept in a temporary file, if it fits.
    """
    paths = list(map(Path, [path] if isinstance(path, str | os.PathLike) else path))
    if not paths or len(set(map(Path.resolve, paths))) < len(paths):
        raise ScanError("a scene needs one or more files, each given once")
    las_options = {"only_geometry": only_geometry and len(paths) == 1, "on_disk": on_disk}
    scans: list[Scan] = []
    for index, source in enumerate(paths):
        if on_preview and index.bit_count() == 1:
            on_preview(tiles.join(scans) if index > 1 else scans[0])
        file_tick = part_of(tick, index / len(paths), (index + 1) / len(paths))
        scans.append(_read_one(source, file_tick, None if index else on_preview, **las_options))
    return (tiles.join(scans) if len(scans) > 1 else scans[0]).reframed(unit, up)


def _read_one(path: Path, tick: Tick, on_preview: LoadPreview | None, **las_options: bool) -> Scan:
    with named_errors(path):
        status = path.stat()
        dataset = datasets.dataset_of(path)
        scan = (
            dataset.read_scene(path)
            if dataset
            else _read_file(path, tick, on_preview, **las_options)
        )
        if len(scan) == 0:
            raise ScanError("the file holds no points")
    return replace(scan, stamp=(status.st_size, status.st_mtime_ns))


def _read_file(path: Path, tick: Tick, on_preview: LoadPreview | None, **las_options: bool) -> Scan:
    """Each format's library is loaded only when a file needs it."""
    suffix = path.suffix.lower()
    if pointcept.is_pointcept(path):
        return pointcept.read_pointcept(path)
    if suffix == ".octoseg":  # not even opened, which would drop the lock on it
        raise ScanError("this is a project, not a scan; export its labels first")
    with path.open("rb") as stream:
        signature = stream.read(8)
    if not signature:
        raise ScanError("the file is empty")
    if signature.startswith(b"LASF"):
        from octoseg.formats.las_reader import read_las

        return read_las(path, tick, on_preview, **las_options)
    if re.match(rb"\W*ply\b", signature.replace(b"\0", b"")):  # after a BOM or in UTF-16 too
        from octoseg.formats.ply_reader import read_ply

        return read_ply(path, tick, on_preview)
    if signature == b"ASTM-E57":
        from octoseg.formats.e57_reader import read_e57

        return read_e57(path, tick, on_preview)
    if signature.startswith(b"# .PCD") or suffix == ".pcd":
        from octoseg.formats.pcd_reader import read_pcd

        return read_pcd(path)
    if suffix in kitti.SUFFIXES:
        return kitti.read_kitti(path)
    if suffix in TEXT_SUFFIXES:
        from octoseg.formats.text_reader import read_text

        return read_text(path, tick, on_preview)
    raise ScanError(f"not a {FORMATS} file of points")


def read_remarks(path: Path) -> Mapping[str, Any]:
    """What `write` noted in a file, without reading its points."""
    return _read_note(path).get("remarks", {})


def has_labels(path: Path) -> bool:
    """Whether `stored_labels` may find any, without reading its points."""
    if path.suffix.lower() in SUFFIXES:
        return bool(_read_note(path))
    if path.suffix.lower() in kitti.SUFFIXES:
        return kitti.KittiFiles.of(path).labels.exists()
    return path.is_dir() or datasets.dataset_of(path) is not None


def _read_note(path: Path) -> dict[str, Any]:
    from octoseg.formats.las_reader import read_las_note
    from octoseg.formats.ply_reader import read_ply_note

    with library_errors():
        note = read_ply_note(path) if path.suffix.lower() == ".ply" else read_las_note(path)
    return read_note(note, ())


def write(
    scan: Scan,
    result: Labels,
    path: PathLike,
    *,
    overwrite: bool = True,
    overwrite_input: bool = False,
    remarks: Mapping[str, Any] | None = None,
    tick: Tick = no_tick,
) -> None:
    """Write the scan with its labels, in the format that the suffix names.

    For a scene of several tiles, `path` may be a folder, which gets a file for each.
    Without `overwrite`, only an untouched earlier output for the same points is replaced.
    """
    path = Path(path)
    if any(len(values) != len(scan) for values in result.as_fields().values()):
        raise ScanError(f"{path}: the labels are not for this scan's {len(scan):,} points")
    paths = written_paths(scan, path)
    parts = [(scan, result, dict[str, str]())]
    if paths != [path]:
        parts = list(tiles.divided(scan, result))
        make_folder(path)
    for destination in paths:
        check_destination(destination, sources=() if overwrite_input else scan.paths)
    if not overwrite:
        check_replaceable(scan, path, project_id=result.project_id)
    with ExitStack() as files:  # none takes its place until all are written
        for index, (part, labels, tile_remarks) in enumerate(parts):
            write_parts(
                [(part, labels)],
                count=len(part),
                origin=provenance.Origin.of(part, labels),
                remarks={**(remarks or {}), **tile_remarks},
                path=paths[index],
                stream=files.enter_context(replacing(paths[index], ScanError)),
                tick=part_of(tick, index / len(paths), (index + 1) / len(paths)),
            )
        tick(1)


def written_paths(scan: Scan, path: Path) -> list[Path]:
    """The files that `write` makes: `path`, or one for each tile if that is a folder."""
    is_folder = scan.tiles and (path.is_dir() or path.suffix.lower() not in READ_SUFFIXES)
    return output_paths(scan.paths, path) if is_folder else [path]


def check_replaceable(scan: Scan, path: Path, project_id: str | None = None) -> None:
    """Raises `OverwriteError` if writing there would replace what may be somebody's work."""
    paths = written_paths(scan, path)
    for destination, part in zip(paths, [scan] if paths == [path] else scan.tiles, strict=True):
        provenance.check_replaceable(destination, partial(scan_identity, part), project_id)


def write_parts(
    parts: Iterable[tuple[Scan, Labels]],
    stream: BinaryIO,
    *,
    path: Path,
    count: int,
    origin: provenance.Origin,
    remarks: Mapping[str, Any],
    tick: Tick,
) -> None:
    """One file of `count` points, from consecutive parts of a scan.

    Points of a part beyond its labels are not written. They only make all parts convert alike: see
    `streaming.extreme_points`.
    """
    parts = iter(parts)
    first = next(parts)
    numbers = {CLASS_NUMBERS: first[1].numbers} if first[1].numbers else {}
    write_format: Callable[..., None]
    if path.suffix.lower() == ".ply":
        from octoseg.formats.ply_writer import write_ply as write_format
    else:
        from octoseg.formats.las_writer import write_las

        write_format = partial(write_las, compress=path.suffix.lower() == ".laz")
    try:
        write_format(
            chain([first], parts),
            stream,
            count=count,
            remarks={**remarks, **numbers},
            origin=origin,
            tick=tick,
        )
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from error
    provenance.add_checksum(stream)


def check_destination(
    path: Path, sources: Sequence[Path] = (), suffixes: tuple[str, ...] = SUFFIXES
) -> None:
    """Refuse now what `write` would refuse after a long run."""
    if path.suffix.lower() not in suffixes:
        raise ScanError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    if not path.parent.is_dir():
        raise ScanError(f"{path}: the folder {path.parent} does not exist")
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise ScanError(f"{path}: this is the input; choose another name")
