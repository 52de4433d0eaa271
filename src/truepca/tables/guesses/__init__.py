"""This package guesses which columns, rows and values of a labeled table are not data.

Each guess has two halves. A summary of the rows is cheap to make and can be merged, so that a frame, a stream and a
cluster all arrive at the same one. A rule then decides from the summary alone.
"""
