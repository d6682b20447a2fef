"""What a run has found, and the folder that keeps it."""
