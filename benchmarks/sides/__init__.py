"""Each library's way of running the scenarios, written the fastest way that its documentation offers."""
