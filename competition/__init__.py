"""Everything around the models: data, training, scoring, run folders and the commands."""

__version__ = "0.3.0"
