"""Speed and memory, measured on real data: `python -m benchmarks DATA`."""
