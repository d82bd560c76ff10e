"""The File, Run, Compare and View menus."""

import math
from functools import partial
from typing import TYPE_CHECKING

from octoseg.labels.labels import may_have_labels
from octoseg.models.catalogue import TRAINED
from octoseg_app.actions import Command
from octoseg_app.shortcuts import ShortcutForm
from octoseg_app.state.appearance import ColorMode
from octoseg_app.state.session import Session
from octoseg_app.theme import THEMES, chosen_theme, use_theme
from octoseg_app.viewport.stage import Stage

if TYPE_CHECKING:
    from octoseg_app.window import MainWindow

TOOLBAR_MODES = 5  # the other colour modes have their buttons in the tabs


def file_commands(window: "MainWindow") -> list[Command]:
    session, files = window.session, window.files

    def has_scan() -> bool:
        return session.cloud is not None

    def can_export() -> bool:
        return session.can_export

    return [
        Command("open", "&Open…", "Ctrl+O", files.open, icon="folder-open-outline", toolbar="main"),
        Command(
            "save",
            "&Save",
            "Ctrl+S",
            files.save,
            lambda: session.editing.can_edit,
            icon="content-save-outline",
            toolbar="main",
        ),
        Command(
            "save as", "Save &as…", "Ctrl+Shift+S", files.save_as, lambda: session.editing.can_edit
        ),
        Command("import", "&Import labels from fields…", "", files.import_labels, has_scan),
        Command(
            "export",
            "&Export…",
            "Ctrl+E",
            files.export,
            can_export,
            icon="export",
            toolbar="main",
            starts_group=True,
        ),
        Command(
            "export classified",
            "Export with ASPRS &classes…",
            "",
            files.export_classified,
            can_export,
        ),
        Command(
            "export pointcept",
            "Export for Pointcept…",
            "",
            partial(files.export_folder, "pointcept"),
            can_export,
        ),
        Command(
            "export instances",
            "Export one file an instance…",
            "",
            partial(files.export_folder, "instances"),
            can_export,
        ),
        Command("picture", "Save &picture…", "Ctrl+P", files.save_picture, has_scan),
        Command(
            "add model", "Add &model…", "", window.sidebar.controls.ask_for_model, starts_group=True
        ),
        Command("shortcuts", "Shortcuts…", "", lambda: ShortcutForm(window, window.commands).ask()),
        Command(
            "demo room",
            "Demo &room",
            "",
            partial(session.opening.open_demo, "indoor"),
            starts_group=True,
        ),
        Command("demo suburb", "Demo s&uburb", "", partial(session.opening.open_demo, "aerial")),
        Command("quit", "&Quit", "Ctrl+Q", window.close, starts_group=True),
    ]


def run_commands(window: "MainWindow") -> list[Command]:
    session, sidebar = window.session, window.sidebar

    def teach() -> None:
        sidebar.tabs.setCurrentWidget(sidebar.teaching)
        session.teaching.start()

    return [
        Command("segment", "&Segment", "Ctrl+R", session.segment, lambda: session.can_segment),
        Command(
            "cancel", "&Cancel", "Ctrl+.", session.worker.cancel, lambda: session.worker.is_busy
        ),
        Command(
            "teach",
            "&Teach from my corrections",
            "Ctrl+T",
            teach,
            lambda: session.teaching.can_start,
            starts_group=True,
        ),
    ]


def compare_commands(session: Session) -> list[Command]:
    comparing, first = session.comparing, session.panes[0]

    def has_scan() -> bool:
        return session.cloud is not None and not session.worker.is_doing("project")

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
        Command(
            "corrections",
            "Against my &corrections",
            "",
            lambda: comparing.against_corrections(session.editing.labelling),
            lambda: session.editing.project is not None,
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

    def can_hide() -> bool:
        return bool(session.selected) and not session.comparing.is_open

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
            toolbar="main" if key <= TOOLBAR_MODES else "",
            starts_group=key == 1,
        )

    def theme_command(name: str) -> Command:
        return Command(
            f"{name} theme",
            THEMES[name],
            "",
            partial(use_theme, name),
            is_checked=lambda: chosen_theme() == name,
            submenu="The&me",
        )

    on_toolbar = partial(Command, toolbar="main")
    return [
        *(color_command(key, mode) for key, mode in enumerate(ColorMode, start=1)),
        on_toolbar(
            "eye dome",
            "Eye-dome &lighting",
            "L",
            stage.toggle_eye_dome,
            has_scan,
            lambda: stage.has_eye_dome,
            "brightness-6",
            starts_group=True,
        ),
        on_toolbar(
            "frame all",
            "Fit &all",
            "Home",
            stage.frame_all,
            has_scan,
            icon="fit-to-screen-outline",
        ),
        on_toolbar(
            "frame selection",
            "&Go to selection",
            "F",
            stage.frame_selection,
            has_selection,
            icon="target",
        ),
        Command("deselect", "Select &none", "Esc", stage.back_out, has_scan),
        Command(
            "top", "Top", "Ctrl+1", partial(stage.face, 0, math.pi / 2), has_scan, starts_group=True
        ),
        Command("front", "Front", "Ctrl+2", partial(stage.face, 0, 0), has_scan),
        Command("side", "Side", "Ctrl+3", partial(stage.face, math.pi / 2, 0), has_scan),
        Command(
            "flat",
            "&Orthographic",
            "O",
            stage.toggle_flat,
            has_scan,
            lambda: stage.views[0].orbit.is_flat,
        ),
        Command(
            "hide",
            "&Hide",
            "H",
            session.hide_selected,
            can_hide,
            starts_group=True,
            tip="Hide the selected instances",
        ),
        Command(
            "isolate",
            "&Isolate",
            "I",
            session.toggle_isolation,
            lambda: can_hide() or bool(session.look.isolated_ids),
            lambda: bool(session.look.isolated_ids),
            tip="Show only the selected instances",
        ),
        Command("unhide", "Show &everything", "U", session.show_everything, has_scan),
        *map(theme_command, THEMES),
    ]
