"""What every layer leans on: errors, the cache, progress display and worker processes."""
