"""Shared infrastructure: errors, the cache and its keys, progress and worker processes."""
