"""Reading and writing scans and labels, in every format."""
