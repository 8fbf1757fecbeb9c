import sys

from framelane_ray.command import main

sys.exit(main())
