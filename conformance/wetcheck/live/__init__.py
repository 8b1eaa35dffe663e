"""`wetcheck proxy`: one process passes the traffic on, and another judges the copies."""
