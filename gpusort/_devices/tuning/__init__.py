"""Tuning as data: the file format, the shipped entries, and their lookup."""
