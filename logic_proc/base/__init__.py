"""What every layer uses: geometry, checks of arguments, reading files, and holding back Ctrl-C."""
