// The work is in the last step.
