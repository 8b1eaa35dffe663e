"""What the three wire formats share. Only `http` and `pool` do I/O."""
