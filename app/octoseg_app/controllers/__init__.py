"""What the user can do, with no widgets. No controller knows another."""
