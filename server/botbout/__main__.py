import sys

from botbout.cli import main

sys.exit(main())
