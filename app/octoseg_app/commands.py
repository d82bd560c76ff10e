"""Everything in the menus."""

from functools import partial
from typing import TYPE_CHECKING

from octoseg.models.catalogue import TRAINED
from octoseg.scan.labels import may_have_labels
from octoseg_app.actions import Command
from octoseg_app.state.appearance import ColorMode
from octoseg_app.state.session import Session
from octoseg_app.viewport.stage import Stage

if TYPE_CHECKING:
    from octoseg_app.window import MainWindow

TOOLBAR_MODES = 5  # the other colour modes have their buttons in the tabs


def file_commands(window: "MainWindow") -> list[Command]:
    session = window.session
    return [
        Command(
            "open",
            "&Open…",
            "Ctrl+O",
            window.ask_to_open,
            icon="mdi6.folder-open-outline",
            on_toolbar=True,
        ),
        Command(
            "export",
            "&Export…",
            "Ctrl+E",
            window.ask_to_export,
            lambda: session.can_export,
            icon="mdi6.export",
            on_toolbar=True,
        ),
        Command(
            "picture",
            "Save &picture…",
            "Ctrl+P",
            window.ask_to_save_picture,
            lambda: session.cloud is not None,
        ),
        Command("add model", "Add &model…", "", window.sidebar.controls.ask_for_model),
        Command(
            "demo room", "Demo &room", "", partial(session.open_demo, "indoor"), starts_group=True
        ),
        Command("demo suburb", "Demo &suburb", "", partial(session.open_demo, "aerial")),
        Command("quit", "&Quit", "Ctrl+Q", window.close, starts_group=True),
    ]


def run_commands(session: Session) -> list[Command]:
    return [
        Command("segment", "&Segment", "Ctrl+R", session.segment, lambda: session.can_segment),
        Command(
            "cancel", "&Cancel", "Ctrl+.", session.worker.cancel, lambda: session.worker.is_busy
        ),
    ]


def compare_commands(session: Session) -> list[Command]:
    comparing, first = session.comparing, session.panes[0]

    def has_scan() -> bool:
        return session.cloud is not None

    def toggle() -> None:
        comparing.keep(first) if comparing.is_open else comparing.open()

    return [
        Command("compare", "&Side by side", "C", toggle, has_scan, lambda: comparing.is_open),
        Command("scalings", "&Naive | pyramid", "", comparing.naive_against_pyramid, has_scan),
        Command(
            "methods",
            "SoftGroup++ | &DyCo3D",
            "",
            comparing.softgroup_against_dyco3d,
            lambda: first.model in TRAINED,
        ),
        Command(
            "file",
            "Against the &file",
            "",
            comparing.against_the_file,
            lambda: bool(session.cloud and may_have_labels(session.cloud.scan)),
        ),
        *(
            Command(
                f"keep {pane.name}",
                f"Keep &{pane.name}",
                "",
                partial(comparing.keep, pane),
                lambda: comparing.is_open,
                starts_group=pane is first,
            )
            for pane in session.panes
        ),
    ]


def view_commands(session: Session, stage: Stage) -> list[Command]:
    def has_scan() -> bool:
        return session.cloud is not None

    def has_selection() -> bool:
        return any(own and own.selected for own in map(session.appearance_of, session.panes))

    def color_command(key: int, mode: ColorMode) -> Command:
        def choose() -> None:
            """A second press on a mode that only explains goes back to the instances."""
            is_again = key > TOOLBAR_MODES and session.look.mode == mode
            session.change_look(mode=ColorMode.INSTANCE if is_again else mode)

        return Command(
            mode,
            mode,
            str(key),
            choose,
            lambda: bool(session.appearance and session.appearance.offers(mode)),
            lambda: bool(session.appearance and session.appearance.mode == mode),
            on_toolbar=key <= TOOLBAR_MODES,
            starts_group=key == 1,
        )

    on_toolbar = partial(Command, on_toolbar=True)
    return [
        *(color_command(key, mode) for key, mode in enumerate(ColorMode, start=1)),
        on_toolbar(
            "eye dome",
            "Eye-dome &lighting",
            "L",
            stage.toggle_eye_dome,
            has_scan,
            lambda: stage.has_eye_dome,
            "mdi6.brightness-6",
            starts_group=True,
        ),
        on_toolbar(
            "frame all",
            "Show &all",
            "Home",
            stage.frame_all,
            has_scan,
            icon="mdi6.fit-to-screen-outline",
        ),
        on_toolbar(
            "frame selection",
            "&Go to selection",
            "F",
            stage.frame_selection,
            has_selection,
            icon="mdi6.target",
        ),
        Command("deselect", "Select &none", "Esc", session.select_none, has_selection),
    ]
