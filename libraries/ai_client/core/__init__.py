"""What the three wire formats share. Only `http` and the pools do I/O."""
