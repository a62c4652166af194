"""The code that talks to a live factory, for `plan`, `deploy`, `recover` and `run --live`."""
