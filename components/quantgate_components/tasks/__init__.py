"""What is particular to each kind of model: its source library, export, metrics and thresholds."""
