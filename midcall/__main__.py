"""`python -m midcall`."""

from midcall.cli import main

main()
