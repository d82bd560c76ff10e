"""A report to attach to a bug. It is made only of what cannot be the user's own."""

import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QProcess, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFontDatabase, QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLabel,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from octoseg.cli.doctor import as_lines, versions
from octoseg.errors import OctosegError
from octoseg.formats.folders import READ_SUFFIXES
from octoseg.safe_write import replacing
from octoseg_app import opengl
from octoseg_app.controllers.context import Context
from octoseg_app.storage import log

LINES_A_LOG = 150
# In a process of its own: torch takes seconds to load, a worker may be loading it at this very
# moment, and its failure to load may be the bug.
HARDWARE_PROBE = (
    "from octoseg.cli.doctor import as_lines, hardware; print(*as_lines(hardware()), sep='\\n')"
)
EXPLANATION = (
    "Attach this to your report, and say what you did. It holds no file name, class name or "
    "coordinate, and nothing is sent. The logs have the full messages, which may name your files."
)


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent)
        self._context = context
        self.setWindowTitle("Report a problem")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 560)
        self.text = QPlainTextEdit(
            report(context, hardware=["Looking at the hardware..."]), readOnly=True
        )
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.close)
        actions = {"&Save...": self.save, "Cop&y": self.copy, "Show the &logs": _show_logs}
        for title, action in actions.items():
            buttons.addButton(title, QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(action)
        column = QVBoxLayout(self)
        for widget in (QLabel(EXPLANATION, wordWrap=True), self.text, buttons):
            column.addWidget(widget)
        self._probe = QProcess(self)
        self._probe.finished.connect(self._add_hardware)
        self._probe.start(sys.executable, ["-P", "-c", HARDWARE_PROBE])
        self.finished.connect(self._stop_probe)

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.text.toPlainText())

    def save(self) -> None:
        usual = str(Path.home() / "octoseg-report.txt")
        name, _ = QFileDialog.getSaveFileName(self, "Save the report", usual, "Text (*.txt)")
        if not name:
            return
        try:
            with replacing(Path(name)) as stream:
                stream.write(self.text.toPlainText().encode())
        except OctosegError as error:
            self._context.notifier.failed.emit(str(error))

    def _add_hardware(self) -> None:
        printed = self._probe.readAllStandardOutput().toStdString()
        hardware = printed.splitlines() or ["PyTorch or the kernels do not load"]
        self.text.setPlainText(report(self._context, hardware=hardware))

    def _stop_probe(self) -> None:
        self._probe.kill()
        self._probe.waitForFinished()


def report(context: Context, hardware: list[str]) -> str:
    graphics = ("OpenGL", f"{opengl.describe()}, through {QGuiApplication.platformName()}")
    lines = [*as_lines([*versions(), graphics, *_scan_facts(context)]), *hardware]
    for age, path in enumerate(reversed(log.log_files())):
        with suppress(OSError):  # another window may be clearing it away
            if public := log.public_lines(path):
                lines += ["", f"Log {age + 1}, counting from the newest", *_shortened(public)]
    return "\n".join(lines) + "\n"


def _scan_facts(context: Context) -> list[tuple[str, str]]:
    if context.has_document:
        scan = context.document.cloud.scan
        suffixes = {path.suffix.lower() for path in scan.paths} & set(READ_SUFFIXES)
        # Rounded, as the exact number could tell which scan it is.
        return [("Scan", " ".join([f"{len(scan):.1e} points", *sorted(suffixes)]))]
    return []


def _shortened(lines: list[str]) -> list[str]:
    return lines if len(lines) <= LINES_A_LOG else ["...", *lines[-LINES_A_LOG:]]


def _show_logs() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(log.log_folder()))
