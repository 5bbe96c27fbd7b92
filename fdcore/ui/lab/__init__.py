"""The parts of the Decompose, Tune, Features, Optimizers and Papers pages."""
