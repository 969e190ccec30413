"""Turns batches into the tables of pandas, Arrow, Polars and NumPy, with types that no neighbour decides."""
