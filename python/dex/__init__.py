"""dex tells you whether a dbt project is still right."""

from dex.api import Dex
from dex.envelope import Envelope, Finding
from dex.errors import DexError
from dex.reports.junit import junit_xml
from dex.reports.slack import slack_message

__all__ = ["Dex", "DexError", "Envelope", "Finding", "junit_xml", "slack_message"]
