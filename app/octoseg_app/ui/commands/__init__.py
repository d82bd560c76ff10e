"""The menus, as lists of commands."""
