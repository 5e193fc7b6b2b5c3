"""`dex config`."""

from collections.abc import Mapping, Sequence

from dex.api.base import Base, texts
from dex.commands.config import command as configure
from dex.envelope import Envelope


class Configure(Base):
    def config_get(self, key: str | None = None) -> Envelope:
        return configure.config_get(self._options, key)

    def config_set(self, values: Mapping[str, object]) -> Envelope:
        """Shows the change to these dotted keys, and with `confirm` writes it."""
        return configure.config_set(self._options, values)

    def config_unset(self, keys: Sequence[str]) -> Envelope:
        return configure.config_unset(self._options, texts(keys))

    def config_validate(self) -> Envelope:
        return configure.config_validate(self._options)
