"""Script knowledge: what the most similar training stories say, and how they were answered."""
