"""Arrays in, values out. A higher score is more alike, and `score >= threshold` accepts."""
