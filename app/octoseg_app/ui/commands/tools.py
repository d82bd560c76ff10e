"""The Tools menu."""

from functools import partial

from octoseg_app.controllers.context import Context
from octoseg_app.model.tools import Tool
from octoseg_app.ui import rules
from octoseg_app.ui.actions import Command
from octoseg_app.ui.viewport.tools.registry import GESTURES


def tool_commands(context: Context) -> list[Command]:
    workspace = context.workspace
    options = workspace.tool_options

    def tool_command(tool: Tool) -> Command:
        return Command(
            tool,
            tool,
            run=partial(workspace.use_tool, tool),
            shortcut=GESTURES[tool].shortcut,
            needs=[rules.has_scan],
            is_checked=lambda _: workspace.tool == tool,
            icon=GESTURES[tool].icon,
            toolbar="tools",
            starts_group=tool == Tool.CUT,
        )

    def flip(option: str) -> None:
        setattr(options, option, not getattr(options, option))

    return [
        *map(tool_command, GESTURES),
        Command(
            "goes_through",
            "Select &through surfaces",
            run=partial(flip, "goes_through"),
            shortcut="Y",
            needs=[rules.has_scan],
            is_checked=lambda _: options.goes_through,
            icon="layers-triple-outline",
            toolbar="tools",
            starts_group=True,
        ),
        Command(
            "stays_within",
            "Select only &within the instance",
            run=partial(flip, "stays_within"),
            shortcut="W",
            needs=[rules.has_scan],
            is_checked=lambda _: options.stays_within,
            icon="set-center",
            toolbar="tools",
        ),
    ]
