"""Photos to embeddings. `weights`, `cache`, `decode` and `face` load without torch; the rest need it."""
