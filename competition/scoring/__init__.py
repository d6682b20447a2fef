"""Accuracy with its intervals, and the submission files."""
