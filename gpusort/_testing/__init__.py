"""Inputs and expected results, shared by the tests, the benchmarks and `gpusort selftest`."""
