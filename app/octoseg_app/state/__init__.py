"""What the window shows, in objects that know no widgets."""
