"""Set everything up, then run the tests. Arguments go to pytest."""

import sys

import environment

if __name__ == "__main__":
    environment.set_up("test")
    sys.exit(environment.run("-m", "pytest", *sys.argv[1:], cwd=environment.ROOT))
