"""`dex transform test --mutate`."""
