"""Open the page: `python app.py`. It takes the options of `python -m app serve`."""

from app.cli import main

if __name__ == "__main__":
    main()
