"""The functions that users call, such as `adf.build`, and the steps that several of them share."""
