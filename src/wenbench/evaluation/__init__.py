"""The task, its metrics, calibration and paired tests."""
