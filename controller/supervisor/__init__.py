"""The on-board process, which joins driver, task, policy, safety, link and skill file."""
