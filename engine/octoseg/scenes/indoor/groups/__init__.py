"""Things that are placed together, such as a table with its chairs.

A group is a function from a `Furnisher` to parts that stand on z = 0, with their back at +y.
"""
