"""The parts that import PyTorch. Each is imported only once the program has."""
