"""Training the click network on simulated clicks."""
