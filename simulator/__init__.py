"""Running a pipeline offline. Nothing sleeps, and nothing touches the network."""
