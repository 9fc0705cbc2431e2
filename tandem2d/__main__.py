import sys

from tandem2d.cli import main

sys.exit(main())
