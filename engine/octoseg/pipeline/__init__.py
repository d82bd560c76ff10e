"""The stages from a scan to its labels, their settings and their cache."""
