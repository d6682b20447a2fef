"""The contest: what is read, run, scored and handed in."""

__version__ = "0.3.0"
