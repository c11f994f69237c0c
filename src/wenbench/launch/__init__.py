"""Running jobs: the job loop, their folders and identity, sweeps and resuming."""
