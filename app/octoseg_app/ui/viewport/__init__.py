"""The 3D view. Only the GUI thread comes here."""
