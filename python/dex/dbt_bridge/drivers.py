"""The rows that a driver returns."""

from dex.warehouses import Rows as Rows
