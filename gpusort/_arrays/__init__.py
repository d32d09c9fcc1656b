"""The kinds of array. dispatch.py tells them apart, and each serves a request in its own file."""
