"""Rules for references between resources: missing targets, wrong arguments and unused resources."""
