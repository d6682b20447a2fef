"""Why an ensemble chose an answer."""
