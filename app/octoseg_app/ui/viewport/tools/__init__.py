"""What the left button does in a view: one class for each `Tool`."""
