"""Replacing one of dbt's attributes for a while."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """`owner` is a class or an instance. An attribute that it inherited shows through again afterwards."""
    was_its_own = name in vars(owner)
    earlier = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if was_its_own:
            setattr(owner, name, earlier)
        else:
            delattr(owner, name)
