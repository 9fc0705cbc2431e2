"""`tandem2d info --check`: one scene on both back ends, compared and timed."""
