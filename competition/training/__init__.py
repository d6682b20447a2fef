"""From settings to trained members and their votes."""
