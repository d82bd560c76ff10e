"""The command line. Each command imports the heavy libraries itself, so `--help` is quick."""

import sys
from collections.abc import Sequence

import typer

from octoseg.cli.doctor import doctor
from octoseg.cli.evaluate import evaluate
from octoseg.cli.export import export
from octoseg.cli.generate import generate
from octoseg.cli.info import info
from octoseg.cli.label import label
from octoseg.cli.process import tune_process
from octoseg.cli.segment import segment
from octoseg.cli.train import train
from octoseg.errors import OctosegError

COMMANDS = {
    command.__name__: command
    for command in (info, segment, label, export, evaluate, generate, train, doctor)
}

app = typer.Typer(
    help="3D instance segmentation of point clouds. "
    "`octoseg [SCAN... | PROJECT]` opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in COMMANDS.values():
    app.command()(_command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Without `arguments`, as the program."""
    if arguments is None:
        tune_process(command="".join(sys.argv[1:2]))
    try:
        app(arguments, prog_name="octoseg")
    except OctosegError as error:
        sys.exit(f"octoseg: {error}")
    except MemoryError:
        sys.exit("octoseg: out of memory; lower memory_budget in --settings, or split the scan")
