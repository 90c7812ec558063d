"""Libraries' failures, told in terms of the person's own file."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError


@contextmanager
def reading(name: str, cause: str = "the file is damaged or cut short") -> Iterator[None]:
    """Turn any failure into an InputError. Parsers raise nearly every type on bad bytes, and quote server paths."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{name}: no such file or folder") from error
    except PermissionError as error:
        raise InputError(f"{name}: no permission to read it") from error
    except Exception as error:
        raise InputError(f"{name}: {cause}") from error


@contextmanager
def writing(name: str) -> Iterator[None]:
    """Turn a full disk or a missing folder into an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: could not be written ({error.strerror})") from error
