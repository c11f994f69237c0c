# One Slurm job for each job of a sweep. Needs the slurm extra.
#   python train.py -m experiment=news hydra/launcher=slurm hydra.launcher.partition=gpu
defaults:
  - submitit_slurm
  - /hydra/resources@_global_: job
  - _self_

partition: null
array_parallelism: 32
# A job that runs out of time is queued again, and a network goes on from its last epoch.
max_num_timeout: 3
