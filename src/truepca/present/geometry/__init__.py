"""Where things go in a figure, as numbers: no drawing library is needed here."""
