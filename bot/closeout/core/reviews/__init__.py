"""Reviews by agents: who may give one, what they are told, and what they found."""
