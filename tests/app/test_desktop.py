"""The launchers, the log and the bug report."""

import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from octoseg_app.desktop import linux, macos
from octoseg_app.storage import log
from octoseg_app.ui.report import ReportDialog

needs_posix = pytest.mark.skipif(os.name != "posix", reason="runs a shell script")

FAILING = """
import logging, os, threading, warnings
from octoseg_app.storage.log import start_logging
start_logging()
warnings.warn("secret warning")
def read_site():
    try:
        open("/secret/site.laz")
    except OSError as error:
        forged = '  File "/a/secret.py", line 1 in secret'
        raise KeyError(f"secret\\n{forged}") from ValueError(f"secret\\r{forged}\\n{error}")
thread = threading.Thread(target=read_site, name="secret")
thread.start()
thread.join()
logging.getLogger("octoseg_app.message").info("secret\\n12:00:00 ERROR secret")
os.abort()
"""

FINDER = """
from PySide6.QtGui import QFileOpenEvent
from octoseg_app.application import Application
application = Application()
application.files_arrived.connect(lambda files: (print(*files), application.quit()))
for name in ("west.laz", "east.laz"):
    application.sendEvent(application, QFileOpenEvent(name))
application.exec()
"""


@pytest.fixture
def arguments_seen(tmp_path, monkeypatch):
    """Puts a script with an awkward name in Python's place. Gives the file of its arguments."""
    program = tmp_path / 'my "odd" $HOME\\ é'
    seen = tmp_path / "seen"
    program.write_text(
        f"#!/bin/sh\nprintf '%s\\n' \"$@\" > '{seen}.part'\nmv '{seen}.part' '{seen}'"
    )
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    return seen


@pytest.mark.skipif(sys.platform != "linux", reason="would change the user's real launcher")
def test_the_command_adds_and_removes_the_launcher(tmp_path):
    command = [sys.executable, "-m", "octoseg_app", "launcher"]
    files = [tmp_path / "data" / name for name in (linux.ENTRY_FILE, linux.ICON_FILE)]
    subprocess.run(command, check=True)
    assert all(map(Path.is_file, files))
    subprocess.run([*command, "--remove"], check=True)
    assert not any(map(Path.exists, files))


@pytest.mark.skipif(
    not (shutil.which("gio") and shutil.which("update-mime-database")), reason="needs GLib's tools"
)
def test_a_linux_desktop_knows_the_files_and_passes_them_on(arguments_seen, tmp_path, qtbot):
    entry = linux.add()
    project = tmp_path / "a b.octoseg"
    project.write_bytes(b"SQLite format 3\0")
    assert linux.PROJECT_TYPE in subprocess.check_output(["gio", "info", project], text=True)
    subprocess.run(["gio", "launch", entry, project], check=True)
    qtbot.waitUntil(arguments_seen.exists)
    assert arguments_seen.read_text().splitlines() == ["-P", "-m", "octoseg_app", str(project)]


@needs_posix
def test_the_mac_bundle_names_its_program_and_icon(arguments_seen, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    contents = macos.add() / "Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    assert QImage(contents / "Resources" / properties["CFBundleIconFile"]).width() == 256
    subprocess.run([contents / "MacOS" / properties["CFBundleExecutable"]], check=True)
    assert arguments_seen.read_text().split() == ["-P", "-m", "octoseg_app"]
    macos.remove()
    assert not contents.parent.exists()


def test_a_name_outside_the_code_page_stops_no_command(tmp_path):
    scan = tmp_path / "wood.xyz"
    scan.write_text("x y z 森\n0 0 0 1\n1 0 0 2\n0 1 0 3\n", encoding="utf-8")
    printed = subprocess.check_output(
        [sys.executable, "-m", "octoseg_app", "info", scan],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert rb"\u68ee" in printed


def test_files_from_the_finder_arrive_together():
    printed = subprocess.check_output([sys.executable, "-c", FINDER], text=True, timeout=120)
    assert printed.split() == ["west.laz", "east.laz"]


def test_the_report_shows_where_it_failed_and_nothing_private(opened, tmp_path, monkeypatch, qtbot):
    log.log_folder().mkdir(parents=True)
    for day in range(10, 25):
        (log.log_folder() / f"2020-01-{day}.log").write_text("secret")
    script = tmp_path / "secret" / "failing.py"
    script.parent.mkdir()
    script.write_text(FAILING)
    subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, check=False)
    assert len(log.log_files()) == log.KEPT_FILES
    assert "/secret/site.laz" in log.log_files()[-1].read_text()

    opened.commands["report"].trigger()
    saved = tmp_path / "report.txt"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(saved), ""))
    dialog = opened.findChild(ReportDialog)
    qtbot.waitUntil(lambda: "CPU kernels" in dialog.text.toPlainText(), timeout=120_000)
    dialog.save()
    report = saved.read_text(encoding="utf-8")
    for wanted in ("torch", "Raised KeyError", "failing.py, line 11 in read_site", "points .ply"):
        assert wanted in report
    assert "Fatal Python error: Aborted" in report
    for private in ("secret", "room", str(tmp_path), str(Path.home())):
        assert private not in report
