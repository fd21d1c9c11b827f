"""How many mechanical mutants of the reference does the default run catch?"""
