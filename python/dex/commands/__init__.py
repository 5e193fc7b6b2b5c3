"""One package for each group of commands. A command never imports another: what two share moves down."""
