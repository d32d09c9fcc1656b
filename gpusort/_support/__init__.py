"""Plumbing that knows nothing of sorting: settings, files, tables and timers."""
