"""The layout of a table of numbers: where its title, headings, row labels and blanks are."""
