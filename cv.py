"""Cross-validate models and their ensemble. The same as `mcscript cv`."""

import sys

from competition.cli import main

if __name__ == "__main__":
    sys.exit(main(["cv", *sys.argv[1:]]))
