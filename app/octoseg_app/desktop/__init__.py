"""Octoseg's place on the user's desktop: its launcher, and the files that it opens."""
