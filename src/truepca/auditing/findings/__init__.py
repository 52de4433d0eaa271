"""What the user reads: the causes, the conventions, the notices and the five checks."""
