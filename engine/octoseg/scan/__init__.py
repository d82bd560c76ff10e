"""A scan in memory."""
