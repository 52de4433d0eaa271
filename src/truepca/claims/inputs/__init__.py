"""The forms that a piece may be given in, each read as tables of numbers."""
