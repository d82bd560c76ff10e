"""Labels for the points of a scan, and how two labellings compare."""
