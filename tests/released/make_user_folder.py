"""Makes `user_folder.zip`. Run it with Octoseg 0.2.0 on Linux, in this folder.

The window's own code writes the data folder, and `expected` says what it then held.
"""

import json
import os
import shutil
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication


def use_the_window(folder, application):
    from octoseg_app.shortcuts import ShortcutForm
    from octoseg_app.state import drafts, library, preferences, presets
    from octoseg_app.theme import use_theme
    from octoseg_app.window import MainWindow

    import octoseg

    def settle():
        application.processEvents()
        while not session.worker.is_idle:
            application.processEvents()

    window = MainWindow()
    window.show()
    session = window.session
    with TemporaryDirectory() as models:
        shutil.unpack_archive("models.zip", models)
        model = Path(models, "2-dyco3d.safetensors")
        library.add_model(model, variant=None, progress=lambda *_: None, name="our sheds")
        points = np.load(model.with_suffix(".npz"))["points"]

    # A scan without a file, as a demo is, lies beside its draft.
    scan = octoseg.Scan.of_points(points)
    with octoseg.Project.create(draft := drafts.new_draft(scan), scan) as project:
        project.accept(octoseg.Segmenter(scan, "aerial").run(radius=0.7))
        project.remember(chosen_model="aerial")
    session.open(draft)
    settle()
    session.editing.apply(lambda project: [project.add_instance(range(40), "shed")])
    settle()
    labels = session.editing.project.labels
    np.savez(folder / "expected", classes=labels.classes, **labels.as_fields())

    changes = {"radius": 0.4, "scaling": "naive", "pyramid_thresholds": (900, 9000)}
    settings = asdict(octoseg.Segmenter(scan, "aerial").defaults.changed(changes))
    presets.save_preset("all / é", settings)

    form = ShortcutForm(window, window.commands)
    keys = [f"Ctrl+Alt+{key}" for key in "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"]
    keys += [key.replace("Alt", "Alt+Shift") for key in keys]
    keys += [key.replace("Ctrl", "Meta") for key in keys]
    shortcuts = dict(zip(form.fields, keys, strict=False))
    for name, field in form.fields.items():
        field.setKeySequence(QKeySequence(shortcuts[name]))
    form.accept()

    use_theme("dark")
    session.choose_device("cpu")
    preferences.remember("point size", 2.0)
    preferences.remember("eye dome", False)
    preferences.remember("teaching minutes", 7.0)
    preferences.remember("recent", ["/scans/west.laz\n/scans/east.laz", "/scans/a, b.ply"])
    window.resize(1200, 800)
    settle()
    window.close()
    expected = {"settings": settings, "shortcuts": shortcuts}
    (folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    import_module("triton")  # before Mesa, as the app does
    with TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        use_the_window(Path(folder), QApplication([]))
        shutil.make_archive("user_folder", "zip", root_dir=folder)
