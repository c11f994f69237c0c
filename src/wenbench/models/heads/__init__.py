"""What remains of a fitted estimator: something that scores a matrix and can be saved."""
