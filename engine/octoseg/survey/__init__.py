"""Adjoining tiles, or one huge file, labelled as one scene but held in memory a block at a time.

`running.py` takes the steps in order, and is the place to start reading.
"""
