"""`python -m rnnsuite`."""

from rnnsuite.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
