"""Commands on this machine: their environment, process group, log and reports."""
