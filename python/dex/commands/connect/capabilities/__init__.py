"""Each thing that dex relies on a warehouse for, in the order in which they are tried."""

from dex.commands.connect.capabilities.caps import CAPS
from dex.commands.connect.capabilities.catalog import CATALOG
from dex.commands.connect.capabilities.estimates import ESTIMATES
from dex.commands.connect.capabilities.markers import CHANGE_MARKERS
from dex.commands.connect.capabilities.planted_fault import PLANTED_FAULT
from dex.commands.connect.capabilities.quoting import QUOTING
from dex.commands.connect.capabilities.read_only import READ_ONLY, WRITE_GUARD
from dex.commands.connect.capabilities.schema import CLEAN_UP, SCRATCH_SCHEMA
from dex.commands.connect.capabilities.scratch_relations import SCRATCH_RELATIONS
from dex.commands.connect.capabilities.table_store import TABLE_STORE
from dex.commands.connect.capabilities.types import TYPES

CAPABILITIES = [
    SCRATCH_SCHEMA,
    CATALOG,
    TYPES,
    QUOTING,
    ESTIMATES,
    CAPS,
    CHANGE_MARKERS,
    READ_ONLY,
    WRITE_GUARD,
    SCRATCH_RELATIONS,
    TABLE_STORE,
    PLANTED_FAULT,
    CLEAN_UP,
]
