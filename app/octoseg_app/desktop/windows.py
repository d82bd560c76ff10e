"""A shortcut in the Start menu, and file types in the user's part of the registry."""

import ctypes
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from octoseg_app.desktop.common import PROJECT_SUFFIX, PYTHON_ARGUMENTS, SCAN_TYPES, save_icon
from octoseg_app.storage.folders import user_folder

assert sys.platform == "win32"

import winreg  # noqa: E402

CLASSES = r"Software\Classes"
FILE_TYPE = "Octoseg.File"
ASSOCIATIONS_CHANGED = 0x08000000
# The values go in by the environment, so that no name needs quoting.
MAKE_SHORTCUT = (
    "$ErrorActionPreference = 'Stop';"
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK_FILE);"
    "$link.TargetPath = $env:LINK_PROGRAM;"
    "$link.Arguments = $env:LINK_ARGUMENTS;"
    "$link.IconLocation = $env:LINK_ICON;"
    "$link.Save()"
)


def add() -> Path:
    program = str(Path(sys.executable).with_name("pythonw.exe"))  # which has no console
    arguments = " ".join(PYTHON_ARGUMENTS)
    save_icon(_icon())
    link = {
        "LINK_FILE": str(_shortcut()),
        "LINK_PROGRAM": program,
        "LINK_ARGUMENTS": arguments,
        "LINK_ICON": f"{_icon()},0",
    }
    subprocess.run(
        ["powershell", "-NoProfile", "-Command", MAKE_SHORTCUT], env=os.environ | link, check=True
    )
    _set(FILE_TYPE, value="Point cloud or Octoseg project")
    _set(rf"{FILE_TYPE}\Application", name="ApplicationName", value="Octoseg")
    _set(rf"{FILE_TYPE}\DefaultIcon", value=str(_icon()))
    _set(rf"{FILE_TYPE}\shell\open\command", value=f'"{program}" {arguments} "%1"')
    _set(PROJECT_SUFFIX, value=FILE_TYPE)
    for suffix in SCAN_TYPES:  # under Open with, so that the user's usual program stays
        _set(rf"{suffix}\OpenWithProgids", name=FILE_TYPE, value="")
    _tell_explorer()
    return _shortcut()


def remove() -> None:
    _shortcut().unlink(missing_ok=True)
    _icon().unlink(missing_ok=True)
    for key in (FILE_TYPE, PROJECT_SUFFIX):
        ctypes.windll.shlwapi.SHDeleteKeyW(
            ctypes.c_void_p(winreg.HKEY_CURRENT_USER), rf"{CLASSES}\{key}"
        )
    for suffix in SCAN_TYPES:
        offers = rf"{CLASSES}\{suffix}\OpenWithProgids"
        with (
            suppress(FileNotFoundError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, offers, access=winreg.KEY_SET_VALUE) as opened,
        ):
            winreg.DeleteValue(opened, FILE_TYPE)
    _tell_explorer()


def _shortcut() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Octoseg.lnk")


def _icon() -> Path:
    return user_folder("launcher") / "octoseg.ico"


def _set(key: str, value: str, name: str = "") -> None:
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, rf"{CLASSES}\{key}") as opened:
        winreg.SetValueEx(opened, name, 0, winreg.REG_SZ, value)


def _tell_explorer() -> None:
    ctypes.windll.shell32.SHChangeNotify(ASSOCIATIONS_CHANGED, 0, None, None)
