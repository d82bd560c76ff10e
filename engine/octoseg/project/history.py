"""A project's life on disk: making, opening, saving, undoing and redoing."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from octoseg.errors import ProjectError
from octoseg.formats.files import PathLike
from octoseg.labels.schema import Schema
from octoseg.labels.schema_file import schema_beside
from octoseg.progress import Tick, no_tick, part_of
from octoseg.project import scan_link, schema_steps
from octoseg.project.database import READ_ONLY
from octoseg.project.edits import Edit
from octoseg.project.state import Corrected, Step
from octoseg.project.store import SUFFIX, Store
from octoseg.project.summary import Summary
from octoseg.safe_write import cannot_be_written
from octoseg.scan.scan import LoadPreview, Scan


class History:
    """Every change goes to the disk before memory, so a failed write changes nothing."""

    def __init__(self, store: Store, scan: Scan, tick: Tick = no_tick) -> None:
        self.scan = scan
        self._store = store
        self._state = store.replayed(tick)
        self._snapshot: Corrected | None = None
        self._is_edited = False
        self.schema: Schema | None = None  # of the collection that it lies in
        # In force, but written only with the next edit, so that opening changes no file.
        self._schema_step: Step | None = None
        self.reload_schema()

    @classmethod
    def create(cls, path: PathLike, scan: Scan) -> Self:
        """Never replaces a file. A scan that has no file is saved beside the project."""
        path = _checked(path)
        if path.exists():
            raise ProjectError(f"{path}: already exists; open it, or choose another name")
        schema_beside(path)  # a faulty one must not leave an empty project behind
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
            earlier = store.facts["scans"]
            links = scan_link.links_to(opened, store.path, earlier=earlier)
            store.facts["scans"] = links  # the steps are replayed on the points that are there now
            project = cls(store, opened, part_of(tick, 0.6, 1))
            if links != earlier and not store.is_read_only:
                store.update(scans=links)
        except BaseException:
            store.close()
            raise
        return project

    def save_as(self, path: PathLike, overwrite: bool = False) -> None:
        """Go on in a copy at `path`, with the whole history."""
        path = _checked(path)
        if path.exists() and self.path.exists() and path.samefile(self.path):
            if self.is_read_only:
                raise ProjectError(f"{path}: {READ_ONLY}")
            return
        if path.exists() and not overwrite:
            raise ProjectError(f"{path}: already exists; choose another name")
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
        self.reload_schema()

    def move_to(self, path: PathLike) -> None:
        """To a new name on the same disk, at once however large it is."""
        path = _checked(path)
        if path.exists():
            raise ProjectError(f"{path}: already exists; choose another name")
        links = scan_link.links_to(self.scan, path, earlier=self._store.facts["scans"])
        self._store.update(scans=links)
        self._store.close()  # SQLite names its journal after the file
        try:
            self._store = Store(self.path.rename(path))
        except OSError as error:
            self._store = Store(self.path)
            raise ProjectError(cannot_be_written(path, error)) from error
        self.reload_schema()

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
            self._snapshot = self._state.labels(copy=True, project_id=self._store.id)
        return self._snapshot

    @property
    def live_labels(self) -> Corrected:
        """Without a copy, and so valid only until the next edit."""
        return self._state.labels(copy=False, project_id=self._store.id)

    @property
    def settings(self) -> dict[str, Any]:
        """The model, method and settings of the last result that was taken, among others."""
        return dict(self._store.facts["settings"])

    def remember(self, **settings: Any) -> None:
        self._store.update(settings=self.settings | settings)

    @property
    def summary(self) -> Summary:
        return Summary.of_state(self._state, self._store)

    @property
    def undo_title(self) -> str | None:
        edit = self._next_edit(forward=False)
        return None if edit is None else self._store.titles[edit]

    @property
    def redo_title(self) -> str | None:
        edit = self._next_edit(forward=True)
        return None if edit is None else self._store.titles[edit]

    def undo(self) -> bool:
        """False if there is nothing to undo."""
        return self._move(forward=False)

    def redo(self) -> bool:
        return self._move(forward=True)

    def reload_schema(self) -> None:
        """After the collection's schema has changed."""
        schema = schema_beside(self.path)
        self._leave_schema()
        self.schema = schema
        self._follow_schema()

    def close(self) -> None:
        if self._is_edited:
            self._is_edited = False
            with suppress(ProjectError):  # it only saves a list of projects some time
                self._store.update(progress=self.summary.as_fact(self._store.facts["revision"] + 1))
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _edit(self, title: str) -> Edit:
        return Edit(self._state, title, schema=self.schema)

    def _next_edit(self, forward: bool) -> int | None:
        titles = self._store.titles
        head = self._store.head
        numbers = range(head, len(titles)) if forward else reversed(range(head))
        return next((number for number in numbers if titles[number] != schema_steps.TITLE), None)

    def _move(self, forward: bool) -> bool:
        edit = self._next_edit(forward)
        if edit is None:
            return False
        head = self._store.head
        numbers = range(head, edit + 1) if forward else reversed(range(edit, head))
        steps = list(map(self._store.step, numbers))
        self._store.update(head=edit + 1 if forward else edit)
        self._is_edited = True
        self._leave_schema()
        for step in steps:
            self._state.apply(step, forward)
        self._follow_schema()
        return True

    def _commit(self, edit: Edit, **settings: Any) -> None:
        if step := edit.step():
            if self._schema_step:
                self._store.append(self._schema_step)
                self._schema_step = None
            next_id = max(self._state.next_id, max(step.records, default=0) + 1)
            self._store.append(step, next_id=next_id, settings=self.settings | settings)
            self._state.apply(step)
            self._snapshot = None
            self._is_edited = True

    def _leave_schema(self) -> None:
        if self._schema_step:
            self._state.apply(self._schema_step, forward=False)
            self._schema_step = None

    def _follow_schema(self) -> None:
        if self.schema and (step := schema_steps.schema_step(self._state, self.schema)):
            self._state.apply(step)
            self._schema_step = step
        self._snapshot = None


def _checked(path: PathLike) -> Path:
    if Path(path).suffix.lower() != SUFFIX:  # which also keeps it from replacing a scan
        raise ProjectError(f"{path}: a project's name must end in {SUFFIX}")
    return Path(path)
