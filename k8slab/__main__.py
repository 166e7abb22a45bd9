import sys

from k8slab.cli import main

if __name__ == "__main__":
    sys.exit(main())
