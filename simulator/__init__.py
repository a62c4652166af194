"""Running a pipeline offline, for `adfgen run`. Nothing sleeps or touches the network."""
