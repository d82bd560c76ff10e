"""What the window keeps in the user's data folder."""
