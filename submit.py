"""Train an ensemble and write the CodaLab upload. The same as `mcscript submit`."""

import sys

from competition.cli import main

if __name__ == "__main__":
    sys.exit(main(["submit", *sys.argv[1:]]))
