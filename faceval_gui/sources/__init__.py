"""Readers of what users bring: photo folders, pair lists, score tables, embeddings and presets."""
