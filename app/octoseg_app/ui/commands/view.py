"""The View menu."""

import math
from functools import partial

from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.appearance import ColorMode
from octoseg_app.ui import rules
from octoseg_app.ui.actions import Command
from octoseg_app.ui.theme import THEMES, chosen_theme, use_theme
from octoseg_app.ui.viewport.split import SplitViewport

TOOLBAR_MODES = 5  # the other colour modes have their buttons in the tabs


def view_commands(
    context: Context, controllers: Controllers, viewport: SplitViewport
) -> list[Command]:
    display = controllers.display
    return [
        *(_color_command(context, mode, key) for key, mode in enumerate(ColorMode, start=1)),
        Command(
            "cells",
            "Grouped &cells",
            run=display.toggle_cells,
            shortcut="Shift+C",
            needs=[rules.shows_run],
            is_checked=rules.shows_cells,
            starts_group=True,
            tip="Draw the cells that were grouped, in place of their points",
        ),
        Command(
            "eye dome",
            "Eye-dome &lighting",
            run=viewport.toggle_eye_dome,
            shortcut="L",
            needs=[rules.has_scan],
            is_checked=lambda _: viewport.has_eye_dome,
            icon="brightness-6",
            toolbar="main",
            starts_group=True,
        ),
        Command(
            "frame all",
            "Fit &all",
            run=viewport.frame_all,
            shortcut="Home",
            needs=[rules.has_scan],
            icon="fit-to-screen-outline",
            toolbar="main",
        ),
        Command(
            "frame selection",
            "&Go to selection",
            run=viewport.frame_selection,
            shortcut="F",
            needs=[rules.either(rules.selected_in_any_pane, rules.shows_selected_points)],
            icon="target",
            toolbar="main",
        ),
        Command(
            "deselect",
            "Select &none",
            run=viewport.back_out,
            shortcut="Esc",
            needs=[rules.has_scan],
        ),
        Command(
            "top",
            "Top",
            run=partial(viewport.face, heading=0, pitch=math.pi / 2),
            shortcut="Ctrl+1",
            needs=[rules.has_scan],
            starts_group=True,
        ),
        Command(
            "front",
            "Front",
            run=partial(viewport.face, heading=0, pitch=0),
            shortcut="Ctrl+2",
            needs=[rules.has_scan],
        ),
        Command(
            "side",
            "Side",
            run=partial(viewport.face, heading=math.pi / 2, pitch=0),
            shortcut="Ctrl+3",
            needs=[rules.has_scan],
        ),
        Command(
            "flat",
            "&Orthographic",
            run=viewport.toggle_flat,
            shortcut="O",
            needs=[rules.has_scan],
            is_checked=lambda _: viewport.first.orbit.is_flat,
        ),
        Command(
            "hide",
            "&Hide",
            run=display.hide_selected,
            shortcut="H",
            needs=[rules.can_hide],
            starts_group=True,
            tip="Hide the selected instances",
        ),
        Command(
            "isolate",
            "&Isolate",
            run=display.toggle_isolation,
            shortcut="I",
            needs=[rules.either(rules.can_hide, rules.is_isolating)],
            is_checked=rules.is_isolating,
            tip="Show only the selected instances",
        ),
        Command(
            "unhide",
            "Show &everything",
            run=display.show_everything,
            shortcut="U",
            needs=[rules.has_scan],
        ),
        *map(_theme_command, THEMES),
    ]


def _color_command(context: Context, mode: ColorMode, key: int) -> Command:
    is_on_toolbar = key <= TOOLBAR_MODES

    def choose() -> None:
        """A second press on a mode that only explains goes back to the instances."""
        is_again = not is_on_toolbar and context.document.look.mode == mode
        context.document.change_look(
            mode=ColorMode.INSTANCE if is_again else mode, is_mode_chosen=True
        )

    return Command(
        mode,
        mode,
        run=choose,
        shortcut=f"Alt+{key % 10}" if key <= 10 else "",
        needs=[rules.offers_mode(mode)],
        is_checked=rules.shows_mode(mode),
        toolbar="main" if is_on_toolbar else "",
        starts_group=key == 1,
    )


def _theme_command(name: str) -> Command:
    return Command(
        f"{name} theme",
        THEMES[name],
        run=partial(use_theme, name),
        is_checked=lambda _: chosen_theme() == name,
        submenu="The&me",
    )
