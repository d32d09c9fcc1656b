"""Tuning as data: the file format, the lookup, and the tuner that fills both."""
