"""What the window knows, and the jobs that change it. There are no widgets here."""
