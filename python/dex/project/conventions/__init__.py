"""How a project's models are layered, named, documented and written."""
