"""The same as `leafseg test`, where MMSeg's users look for it."""

import sys

from leaf_mmplugin.cli.main import main

if __name__ == "__main__":
    main(["test", *sys.argv[1:]])
