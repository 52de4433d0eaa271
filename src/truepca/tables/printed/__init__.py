"""Tables of numbers as programs print and export them, each entry with the precision of its digits."""
