"""The public functions. Each file has one operation, or one family that shares its code."""
