"""Starting, reaching and controlling the stack under judgement."""
