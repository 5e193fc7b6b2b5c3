"""`dex mart`: the smallest safe change that gives some columns at some grain."""
