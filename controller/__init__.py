"""All that runs on board: tasks, policy, advice, safety, link, skill file, supervisor."""
