"""Read the files of SPSS, Stata and SAS, and heed what they declare about their variables."""
