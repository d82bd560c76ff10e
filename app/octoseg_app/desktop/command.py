"""`octoseg launcher`."""

import sys
from importlib import import_module
from subprocess import CalledProcessError
from typing import Annotated

import typer

from octoseg.errors import OctosegError

SYSTEMS = {"win32": "windows", "darwin": "macos"}


def launcher(
    remove: Annotated[bool, typer.Option("--remove", help="Take it away again.")] = False,
) -> None:
    """Add Octoseg to your applications, and let the file manager open scans with it."""
    system = import_module(f"octoseg_app.desktop.{SYSTEMS.get(sys.platform, 'linux')}")
    try:
        if remove:
            system.remove()
            typer.echo("Removed the launcher")
        else:
            typer.echo(f"Added {system.add()}")
    except (OSError, CalledProcessError) as error:
        raise OctosegError(f"the launcher cannot be changed: {error}") from error
