"""Many finished runs side by side: ranking them, and blending the best."""
