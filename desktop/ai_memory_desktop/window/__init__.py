"""The main window and the parts that its views are made of."""
