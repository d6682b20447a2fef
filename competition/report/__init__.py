"""Results for people: metrics.json, terminal tables and the HTML report."""
