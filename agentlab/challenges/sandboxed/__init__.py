"""Programs that run inside a sandbox. They import each other, and nothing else of agentlab."""
