"""Networks of institutions from bibliographic records, set beside the links among their sites."""
