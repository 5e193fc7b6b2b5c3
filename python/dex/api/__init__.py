"""The Python API: one method for each command.

dbt takes seconds to import, so each method imports its command only when it is called.
"""

from dex.api.config import Configure
from dex.api.diff import Diff
from dex.api.explore import Explore
from dex.api.maintain import Maintain
from dex.api.mart import Mart
from dex.api.review import Review
from dex.api.semantic import Semantic
from dex.api.transform import Transform


class Dex(Review, Maintain, Explore, Transform, Semantic, Mart, Diff, Configure):
    """A dbt project. Each method returns an `Envelope`, or raises `DexError`.

    The arguments are the command's flags of the same names. `illustrate` adds what a page draws: the
    graph below each finding, a review's diffs, and a mutated model's source. dbt keeps process-wide state,
    so make one call at a time in a process.
    """
