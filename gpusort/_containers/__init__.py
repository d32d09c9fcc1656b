"""Turns any library's array into keys, a mask of what is missing, and a way back."""
