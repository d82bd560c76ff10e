"""The Run and Compare menus."""

from functools import partial

from octoseg.registry import METHODS
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.pane import Side
from octoseg_app.ui import rules
from octoseg_app.ui.actions import Command
from octoseg_app.ui.panels.sidebar import Sidebar


def run_commands(context: Context, controllers: Controllers, sidebar: Sidebar) -> list[Command]:
    def teach() -> None:
        sidebar.tabs.setCurrentWidget(sidebar.teaching)
        controllers.teach.start()

    return [
        Command(
            "segment",
            "&Segment",
            run=controllers.segment.run,
            shortcut="Ctrl+R",
            needs=[rules.can_segment],
        ),
        Command(
            "cancel", "&Cancel", run=context.worker.cancel, shortcut="Ctrl+.", needs=[rules.is_busy]
        ),
        Command(
            "teach",
            "&Teach from my corrections",
            run=teach,
            shortcut="Ctrl+T",
            needs=[lambda _: controllers.teach.can_start],
            starts_group=True,
        ),
    ]


def compare_commands(controllers: Controllers) -> list[Command]:
    compare = controllers.compare
    first, second, *_ = METHODS  # any others are chosen in the panes
    keep = [
        Command(
            f"keep {side}",
            f"Keep &{side}",
            run=partial(compare.keep, side),
            needs=[rules.is_split],
            starts_group=side is Side.A,
        )
        for side in Side
    ]
    return [
        Command(
            "compare",
            "&Side by side",
            run=compare.toggle,
            shortcut="C",
            needs=[rules.can_compare],
            is_checked=rules.is_split,
        ),
        Command(
            "scalings",
            "&Naive | pyramid",
            run=compare.naive_against_pyramid,
            needs=[rules.can_compare],
        ),
        Command(
            "scaling demo",
            "&What is pyramid scaling?",
            run=controllers.open.open_scaling_demo,
            tip="Compare the scalings on a demo scan",
        ),
        Command(
            "methods",
            f"{METHODS[first].title} | &{METHODS[second].title}",
            run=partial(compare.method_against_method, first, second),
            needs=[rules.can_compare, rules.has_methods],
        ),
        Command(
            "file",
            "Against the &file",
            run=compare.against_the_file,
            needs=[rules.can_compare, rules.has_file_labels],
        ),
        Command(
            "corrections",
            "Against my &corrections",
            run=compare.against_corrections,
            needs=[rules.can_compare, rules.has_project],
        ),
        *keep,
    ]
