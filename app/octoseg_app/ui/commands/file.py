"""The File menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from octoseg.registry import DOMAINS
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.ui import rules
from octoseg_app.ui.actions import Command
from octoseg_app.ui.file_prompts import FilePrompts


def file_commands(
    window: QWidget,
    controllers: Controllers,
    prompts: FilePrompts,
    edit_shortcuts: Callable[[], object],
) -> list[Command]:
    demos = [
        Command(
            f"demo {domain.demo_title}",
            f"Demo {domain.demo_title}",
            run=partial(controllers.open.open_demo, name),
            starts_group=index == 0,
        )
        for index, (name, domain) in enumerate(DOMAINS.items())
    ]
    return [
        Command(
            "open",
            "&Open…",
            run=prompts.open,
            shortcut="Ctrl+O",
            icon="folder-open-outline",
            toolbar="main",
        ),
        Command(
            "save",
            "&Save",
            run=prompts.save,
            shortcut="Ctrl+S",
            needs=[rules.can_edit],
            icon="content-save-outline",
            toolbar="main",
        ),
        Command(
            "save as",
            "Save &as…",
            run=prompts.save_as,
            shortcut="Ctrl+Shift+S",
            needs=[rules.can_edit],
        ),
        Command(
            "import",
            "&Import labels from fields…",
            run=prompts.import_labels,
            needs=[rules.has_scan],
        ),
        Command(
            "export",
            "&Export…",
            run=prompts.export,
            shortcut="Ctrl+E",
            needs=[rules.can_export],
            icon="export",
            toolbar="main",
            starts_group=True,
        ),
        Command(
            "export classified",
            "Export &with ASPRS classes…",
            run=prompts.export_classified,
            needs=[rules.can_export],
        ),
        Command(
            "export heights",
            "Export with &heights above ground…",
            run=prompts.export_with_heights,
            needs=[rules.can_export],
        ),
        Command(
            "export pointcept",
            "Export for Pointcept…",
            run=partial(prompts.export_folder, layout="pointcept"),
            needs=[rules.can_export],
        ),
        Command(
            "export instances",
            "Export one file an instance…",
            run=partial(prompts.export_folder, layout="instances"),
            needs=[rules.can_export],
        ),
        Command(
            "picture",
            "Save &picture…",
            run=prompts.save_picture,
            shortcut="Ctrl+P",
            needs=[rules.has_scan],
        ),
        Command("add model", "Add &model…", run=prompts.add_model, starts_group=True),
        Command("shortcuts", "Shortcuts…", run=edit_shortcuts),
        *demos,
        Command("quit", "&Quit", run=window.close, shortcut="Ctrl+Q", starts_group=True),
    ]
