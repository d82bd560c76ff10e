"""The Tools, Edit and Review menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QInputDialog

from octoseg.project.project import Project
from octoseg_app.actions import Command
from octoseg_app.panels.class_box import ClassBox
from octoseg_app.state.marking import Tool
from octoseg_app.state.session import Session

TOOLS = {
    Tool.POINTER: ("V", "cursor-default-outline"),
    Tool.OBJECT: ("J", "auto-fix"),
    Tool.LASSO: ("Q", "lasso"),
    Tool.POLYGON: ("G", "vector-polygon"),
    Tool.RECTANGLE: ("R", "selection-drag"),
    Tool.BRUSH: ("B", "brush"),
    Tool.CUT: ("K", "knife"),
    Tool.SECTION: ("X", "arrow-collapse-horizontal"),
    Tool.DISTANCE: ("D", "ruler"),
}


def tool_commands(session: Session) -> list[Command]:
    marking = session.marking

    def has_scan() -> bool:
        return session.cloud is not None

    def tool(own: Tool) -> Command:
        key, icon = TOOLS[own]
        return Command(
            own,
            own,
            key,
            partial(marking.use, own),
            has_scan,
            lambda: marking.tool == own,
            icon,
            "tools",
            own == Tool.CUT,
        )

    def switch(name: str, text: str, key: str, icon: str) -> Command:
        def flip() -> None:
            setattr(marking, name, not getattr(marking, name))

        return Command(
            name,
            text,
            key,
            flip,
            has_scan,
            lambda: getattr(marking, name),
            icon,
            "tools",
            name == "goes_through",
        )

    return [
        *map(tool, Tool),
        switch("goes_through", "Select &through surfaces", "Y", "layers-triple-outline"),
        switch("stays_within", "Select only &within the instance", "W", "set-center"),
    ]


def edit_commands(session: Session, classes: ClassBox) -> list[Command]:
    editing = session.editing

    def needs(
        points: bool = False, fewest: int = 0, most: float = float("inf")
    ) -> Callable[[], bool]:
        return lambda: (
            editing.can_edit
            and fewest <= len(session.selected) <= most
            and (not points or len(session.marking.indices) > 0)
        )

    def on_selected(action: Callable[[Project, list[int]], object]) -> None:
        selected = session.selected_largest_first

        def act(project: Project) -> list[int] | None:
            outcome = action(project, selected)
            return outcome if isinstance(outcome, list) else None

        editing.apply(act)

    def add() -> None:
        (number,) = session.selected
        editing.with_points(lambda project, points: project.add_to(number, points))

    def remove() -> None:
        only = next(iter(session.selected)) if len(session.selected) == 1 else None
        editing.with_points(lambda project, points: project.remove(points, only))

    def split() -> None:
        (number,) = session.selected
        editing.with_points(lambda project, points: [project.split(number, points)])

    def split_into() -> None:
        count, is_given = QInputDialog.getInt(classes, "Split", "Into how many parts?", 2, 2, 50)
        if is_given:
            on_selected(lambda project, ids: project.split_into(ids[0], count))

    def set_class() -> None:
        name = editing.class_name
        if len(session.marking.indices):
            editing.with_points(lambda project, points: project.paint(points, name))
        else:
            on_selected(lambda project, ids: project.set_class(ids, name))

    def is_locked() -> bool:
        return bool(
            session.labelling
            and session.selected
            and session.selected <= session.labelling.locked_ids
        )

    def lock() -> None:
        wanted = not is_locked()
        on_selected(lambda project, ids: project.lock(ids, wanted))

    def can_step(title: str) -> Callable[[], bool]:
        return lambda: editing.can_edit and bool(getattr(editing.project, title, None))

    def has_class() -> bool:
        return bool(
            editing.can_edit
            and session.labelling
            and editing.class_name in session.labelling.labels.classes[1:]
        )

    on_bar = partial(Command, toolbar="edit")
    return [
        on_bar(
            "new",
            "&New",
            "N",
            editing.new_instance,
            needs(points=True),
            tip="A new instance from the selected points",
        ),
        on_bar(
            "add",
            "&Add",
            "A",
            add,
            needs(True, 1, 1),
            tip="Add the selected points to the selected instance",
        ),
        on_bar(
            "remove",
            "R&emove",
            "E",
            remove,
            needs(points=True),
            tip="Take the selected points out of their instance",
        ),
        on_bar(
            "merge",
            "&Merge",
            "M",
            partial(on_selected, lambda project, ids: project.merge(ids)),
            needs(fewest=2),
            tip="Merge the selected instances into the largest",
        ),
        on_bar(
            "split",
            "&Split",
            "S",
            split,
            needs(True, 1, 1),
            tip="Split the selected points off the selected instance",
        ),
        on_bar(
            "split into",
            "Split &into…",
            "Shift+S",
            split_into,
            needs(False, 1, 1),
            tip="Split the selected instance automatically",
        ),
        on_bar(
            "set class",
            "Se&t class",
            "T",
            set_class,
            lambda: needs(True)() or needs(fewest=1)(),
            tip="Of the selected points, or else the selected instances",
        ),
        on_bar("delete", "&Delete", "Del", partial(on_selected, Project.delete), needs(fewest=1)),
        on_bar(
            "lock",
            "&Lock",
            "Ctrl+L",
            lock,
            needs(fewest=1),
            is_locked,
            tip="No edit touches a locked instance",
        ),
        on_bar(
            "undo",
            "&Undo",
            "Ctrl+Z",
            partial(editing.step, forward=False),
            can_step("undo_title"),
            starts_group=True,
        ),
        on_bar(
            "redo",
            "&Redo",
            "Ctrl+Shift+Z",
            partial(editing.step, forward=True),
            can_step("redo_title"),
        ),
        Command(
            "choose class",
            "&Choose the class",
            "Shift+T",
            classes.start_typing,
            needs(),
            starts_group=True,
        ),
        Command("add class", "Add a class…", "", classes.add_class, needs()),
        Command("rename class", "Rename the class…", "F2", classes.rename_class, has_class),
        Command("recolor class", "Recolour the class…", "", classes.recolor_class, has_class),
    ]


def review_commands(session: Session) -> list[Command]:
    review, editing = session.review, session.editing

    def has_instances() -> bool:
        return bool(editing.can_edit and session.labelling and session.labelling.labels.instances)

    return [
        Command(
            "next",
            "&Next",
            "]",
            review.step,
            has_instances,
            toolbar="edit",
            starts_group=True,
            tip="The next instance to review, the most doubtful first",
        ),
        Command("previous", "&Previous", "[", partial(review.step, forward=False), has_instances),
        Command(
            "accept",
            "&Accept",
            "Space",
            review.accept,
            has_instances,
            toolbar="edit",
            tip="Accept the selected instance and go on",
        ),
        Command(
            "take",
            "&Take this result",
            "Ctrl+Return",
            editing.take_offer,
            lambda: editing.has_offer and editing.is_free,
            starts_group=True,
        ),
        Command(
            "decline",
            "&Back to my labels",
            "Ctrl+Backspace",
            editing.decline_offer,
            lambda: editing.has_offer and not session.worker.is_doing("project"),
        ),
    ]
