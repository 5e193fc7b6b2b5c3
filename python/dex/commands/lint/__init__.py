"""`dex transform lint`."""
