"""Networks, their input features and their files."""
