"""From a finding to its cause: `dex maintain explain`, and `dex maintain check --explain`."""
