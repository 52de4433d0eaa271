"""A claim's pieces, lined up with the variables and the rows of a source."""
