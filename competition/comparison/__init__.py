"""Several finished runs side by side: comparing, ranking and blending them."""
