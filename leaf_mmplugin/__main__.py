"""`python -m leaf_mmplugin` is the `leafseg` command."""

from leaf_mmplugin.cli.main import main

if __name__ == "__main__":
    main()
