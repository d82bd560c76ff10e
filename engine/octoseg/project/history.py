"""A project's life on disk: making, opening, saving, undoing and redoing."""

from pathlib import Path
from typing import Any, Self

from octoseg.errors import ProjectError
from octoseg.formats.files import PathLike, read
from octoseg.frames.frame import Frame, Units
from octoseg.progress import Tick, no_tick, part_of
from octoseg.project import scan_link
from octoseg.project.edits import Edit
from octoseg.project.state import Corrected, LabelState
from octoseg.project.store import SUFFIX, Store
from octoseg.scan.scan import LoadPreview, Scan


class History:
    """Every change goes to the disk before memory, so a failed write changes nothing."""

    def __init__(self, store: Store, scan: Scan, tick: Tick = no_tick) -> None:
        self.scan, self._store, self._state = scan, store, LabelState(len(scan))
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
                frame=scan.frame,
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
    ) -> Self:
        """`scan` says where the scan has moved to, if it is not found."""
        store = Store(Path(path))
        try:
            links = store.facts["scans"]
            found = scan_link.find_scans(links, store.path, Path(scan) if scan else None)
            opened = read(found, part_of(tick, 0, 0.6), on_preview=on_preview)
            if store.facts["frame"]:
                units, up, basis = store.facts["frame"]
                opened = opened.in_frame(Frame(Units(*units), up, basis))
            project = cls(store, opened, part_of(tick, 0.6, 1))
            if (moved := scan_link.relinked(links, found, store.path)) != links:
                store.update(scans=moved)
        except BaseException:
            store.close()
            raise
        return project

    def save_as(self, path: PathLike) -> None:
        """Go on in a copy at `path`, with the whole history. Replaces a file that is there."""
        path, facts = _checked(path), self._store.facts
        if path.exists() and self.path.exists() and path.samefile(self.path):
            return
        copy = self._store.copy_to(path)
        try:
            scan = scan_link.saved_beside(self.scan, path) if facts["owns_scan"] else self.scan
            links = (
                scan_link.links_to(scan, path)
                if facts["owns_scan"]
                else scan_link.relinked(facts["scans"], scan.paths, path)
            )
            copy.update(scans=links)
        except BaseException:
            copy.close()
            raise
        self._store.close()
        self._store, self.scan = copy, scan

    def use_scan(self, scan: Scan) -> None:
        """The same points in another frame, as from `Scan.reframed`. The labels stay."""
        self._store.update(frame=scan.frame)
        self.scan = scan

    @property
    def path(self) -> Path:
        return self._store.path

    @property
    def labels(self) -> Corrected:
        """As they are now; later edits do not show in these arrays."""
        if self._snapshot is None:
            self._snapshot = self._state.labels(copy=True)
        return self._snapshot

    @property
    def live_labels(self) -> Corrected:
        """Without a copy, and so valid only until the next edit."""
        return self._state.labels(copy=False)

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
