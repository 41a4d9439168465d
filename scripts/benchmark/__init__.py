"""Times ocl-setup beside its peers. Run it through scripts/bench."""
