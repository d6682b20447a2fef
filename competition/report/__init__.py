"""Results for people: terminal tables, the HTML report and pictures."""
