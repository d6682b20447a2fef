"""The contest: what is read, run, scored and handed in."""
