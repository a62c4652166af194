"""For `import`: moving what the generated code repeats into functions, variables and constants."""
