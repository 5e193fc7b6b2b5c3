"""`dex connect`."""
