"""The same as `leafseg train`, where MMSeg's users look for it."""

import sys

from leaf_mmplugin.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
