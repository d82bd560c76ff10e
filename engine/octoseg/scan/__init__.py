"""Reading and writing scans, and their local frame."""
