"""Working with labels once they exist."""
