"""Loading, overriding and checking configs. Only this package and launch/ know Hydra."""
