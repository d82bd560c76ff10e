"""A project's life on disk: making, opening, saving, undoing and redoing."""

from pathlib import Path
from typing import Any, Self

from octoseg.errors import ProjectError
from octoseg.formats.files import PathLike
from octoseg.progress import Tick, no_tick, part_of
from octoseg.project import scan_link
from octoseg.project.database import READ_ONLY
from octoseg.project.edits import Edit
from octoseg.project.state import Corrected, LabelState
from octoseg.project.store import SUFFIX, Store
from octoseg.scan.scan import LoadPreview, Scan


class History:
    """Every change goes to the disk before memory, so a failed write changes nothing."""

    def __init__(self, store: Store, scan: Scan, tick: Tick = no_tick) -> None:
        self.scan = scan
        self._store = store
        self._state = LabelState(len(scan))
        self._snapshot: Corrected | None = None
        for number in range(store.head):
            tick(number / store.head)
            try:
                self._state.apply(store.step(number))
            except (IndexError, KeyError, ValueError) as error:
                raise ProjectError(f"{store.path}: is damaged (step {number + 1})") from error
        self._state.next_id = store.facts["next_id"]

    @classmethod
    def create(cls, path: PathLike, scan: Scan) -> Self:
        """Never replaces a file. A scan that has no file is saved beside the project."""
        path = _checked(path)
        if path.exists():
            raise ProjectError(f"{path}: already exists; open it, or choose another name")
        owns_scan = not scan_link.has_file(scan)
        scan = scan_link.saved_beside(scan, path) if owns_scan else scan
        return cls(
            Store.create(
                path,
                scans=scan_link.links_to(scan, path),
                frame=scan.frame.to_json(),
                owns_scan=owns_scan,
                settings={},
                next_id=1,
            ),
            scan,
        )

    @classmethod
    def open(
        cls,
        path: PathLike,
        scan: PathLike | None = None,
        tick: Tick = no_tick,
        on_preview: LoadPreview | None = None,
        read_only: bool = False,
    ) -> Self:
        """`scan` says where the scan has moved to, if it is not found.

        A file that cannot be written opens read-only. `save_as` then goes on in a copy.
        """
        store = Store(Path(path), read_only=read_only)
        try:
            opened = scan_link.read_linked(
                store.facts["scans"],
                store.path,
                moved_to=Path(scan) if scan else None,
                tick=part_of(tick, 0, 0.6),
                on_preview=on_preview,
            )
            if store.facts["frame"]:
                opened = opened.in_stored_frame(store.facts["frame"])
            project = cls(store, opened, part_of(tick, 0.6, 1))
            links = scan_link.links_to(opened, store.path, earlier=store.facts["scans"])
            if links != store.facts["scans"] and not store.is_read_only:
                store.update(scans=links)
        except BaseException:
            store.close()
            raise
        return project

    def save_as(self, path: PathLike) -> None:
        """Go on in a copy at `path`, with the whole history. Replaces a file that is there."""
        path = _checked(path)
        if path.exists() and self.path.exists() and path.samefile(self.path):
            if self.is_read_only:
                raise ProjectError(f"{path}: {READ_ONLY}")
            return
        copy = self._store.copy_to(path)
        try:
            scan = self.scan
            if copy.facts["owns_scan"]:
                scan = scan_link.saved_beside(scan, path).in_frame(scan.frame)
            links = scan_link.links_to(scan, path, earlier=copy.facts["scans"])
            copy.update(scans=links, frame=scan.frame.to_json())
        except BaseException:
            copy.close()
            raise
        self._store.close()
        self._store = copy
        self.scan = scan

    def use_scan(self, scan: Scan) -> None:
        """The same points in another frame, as from `Scan.reframed`. The labels stay."""
        if not self.is_read_only:
            self._store.update(frame=scan.frame.to_json())
        self.scan = scan

    @property
    def path(self) -> Path:
        return self._store.path

    @property
    def is_read_only(self) -> bool:
        return self._store.is_read_only

    @property
    def labels(self) -> Corrected:
        """As they are now; later edits do not show in these arrays."""
        if self._snapshot is None:
            self._snapshot = self._state.labels(copy=True, project_id=self._store.facts["id"])
        return self._snapshot

    @property
    def live_labels(self) -> Corrected:
        """Without a copy, and so valid only until the next edit."""
        return self._state.labels(copy=False, project_id=self._store.facts["id"])

    @property
    def settings(self) -> dict[str, Any]:
        """The model, method and settings of the last result that was taken, among others."""
        return dict(self._store.facts["settings"])

    def remember(self, **settings: Any) -> None:
        self._store.update(settings=self.settings | settings)

    @property
    def undo_title(self) -> str | None:
        return self._store.titles[self._store.head - 1] if self._store.head else None

    @property
    def redo_title(self) -> str | None:
        return next(iter(self._store.titles[self._store.head :]), None)

    def undo(self) -> bool:
        """False if there is nothing to undo."""
        return self.undo_title is not None and self._move(forward=False)

    def redo(self) -> bool:
        return self.redo_title is not None and self._move(forward=True)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _move(self, forward: bool) -> bool:
        head = self._store.head
        step = self._store.step(head if forward else head - 1)
        self._store.update(head=head + 1 if forward else head - 1)
        self._state.apply(step, forward)
        self._snapshot = None
        return True

    def _commit(self, edit: Edit, **settings: Any) -> None:
        if step := edit.step():
            next_id = max(self._state.next_id, max(step.records, default=0) + 1)
            self._store.append(step, next_id=next_id, settings=self.settings | settings)
            self._state.apply(step)
            self._snapshot = None


def _checked(path: PathLike) -> Path:
    if Path(path).suffix.lower() != SUFFIX:  # which also keeps it from replacing a scan
        raise ProjectError(f"{path}: a project's name must end in {SUFFIX}")
    return Path(path)
