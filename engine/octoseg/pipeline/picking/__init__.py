"""Click to object: the points of whatever the user points at, of any class."""
