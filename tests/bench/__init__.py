"""The benchmark's driver. run.sh builds what it needs and starts it."""
