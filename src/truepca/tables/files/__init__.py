"""Tables in files: recognizing the format, finding the layout, and streaming the rows."""
