"""`python -m octoseg.cli`, as `torchrun -m` needs."""

from octoseg.cli import main

if __name__ == "__main__":
    main()
