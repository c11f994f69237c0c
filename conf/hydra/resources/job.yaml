# What each job asks the cluster for.
hydra:
  launcher:
    name: wenbench
    timeout_min: 240
    cpus_per_task: 4
    mem_gb: 16
    gpus_per_node: null
  job:
    env_set:
      # A job would otherwise start a thread for every core of its node.
      OMP_NUM_THREADS: ${hydra.launcher.cpus_per_task}
