"""Training members, and answering with them."""
