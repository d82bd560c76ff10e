"""What the window knows: state and its signals, with no widgets and no jobs."""
