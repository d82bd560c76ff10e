"""Starts Octoseg: `python main.py [SCAN]`."""

from octoseg_app.launch import main

if __name__ == "__main__":
    main()
