"""Where things go in a figure, as numbers. No drawing library is needed here."""
