"""Run the command line, for `python -m truepca`."""

from truepca.cli import main

main()
