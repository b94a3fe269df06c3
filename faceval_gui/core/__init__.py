"""What every layer shares: errors, progress, files, wording and the description of a pipeline."""
