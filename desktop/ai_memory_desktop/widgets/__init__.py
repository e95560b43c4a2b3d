"""The parts that the window and its views are made of."""
