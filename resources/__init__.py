"""Files that ship with Octoseg; installed as `octoseg.resources`."""

from pathlib import Path

FOLDER = Path(__file__).parent
