"""What the mouse does in the view, besides moving the camera."""
