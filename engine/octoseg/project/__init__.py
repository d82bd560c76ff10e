"""A user's corrections: edits, their history and the project file."""
