import sys
from importlib.util import find_spec


def main() -> int:
    if find_spec("ray") is None or find_spec("tqdm") is None:
        sys.exit("error: framelane-ray needs Ray; install Framelane with its extra, as in: pip install '.[ray]'")
    from framelane_ray import command

    return command.main()


if __name__ == "__main__":
    sys.exit(main())
