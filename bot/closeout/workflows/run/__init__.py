"""Running a policy's commands, in a checkout or in containers, and recording them."""
