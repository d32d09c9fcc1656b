"""The kinds of array. kinds.py tells them apart, and each serves a request in its own file."""
