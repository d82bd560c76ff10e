"""The Octoseg window."""
