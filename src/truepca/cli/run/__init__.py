"""`truepca run` checks its outputs, fits, works out what was asked, writes the files, and prints one screen."""
