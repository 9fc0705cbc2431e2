"""From a frame to a list of draws. Every stage takes arrays and returns arrays, and none draws."""
