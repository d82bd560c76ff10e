"""Moved to `octoseg.settings`."""

from octoseg.settings import *  # noqa: F403
