"""`closeout demo`: a small repository taken through the real gate."""
