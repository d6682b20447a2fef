"""Marking answers, and the files that are handed in."""
