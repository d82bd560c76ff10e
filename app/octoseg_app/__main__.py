"""`python -m octoseg_app`, which the launchers run."""

from octoseg_app.launch import main

if __name__ == "__main__":
    main()
