"""Adjoining tiles, labelled as one scene but held in memory one at a time."""
