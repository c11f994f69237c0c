"""What people read: terminal tables, leaderboards, the HTML report and TensorBoard."""
