# What `slurm` does, but in processes on this machine, all at once: for trying a few jobs first.
defaults:
  - submitit_local
  - /hydra/resources@_global_: job
