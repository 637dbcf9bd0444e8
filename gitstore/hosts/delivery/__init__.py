"""What each hook hands the agent when it runs."""
