"""What the coordinates of a scan mean: their unit, their way up and the local frame."""
