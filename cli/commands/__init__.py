"""One module for each command, with a function `command`. It loads only when it is used."""
