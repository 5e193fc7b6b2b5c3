"""`dex review`: what a branch does to the numbers."""
