"""What every layer leans on: errors, the cache and its keys, progress and worker processes."""
