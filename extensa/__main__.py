"""Run the command line as ``python -m extensa``."""

from extensa.cli import main

if __name__ == "__main__":
    main()
