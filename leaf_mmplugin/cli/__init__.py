"""The `leafseg` command. Each module is one subcommand: parse, call apis, print."""
