"""The one home of personal-data flags. The macros flag by declaration, name and shape; `Flags` adds the rest."""

from dex.project.privacy.flags import Flags, flag_without_a_scan, guard_findings
from dex.project.privacy.rules import is_cleared, is_guess, is_private

__all__ = ["Flags", "flag_without_a_scan", "guard_findings", "is_cleared", "is_guess", "is_private"]
