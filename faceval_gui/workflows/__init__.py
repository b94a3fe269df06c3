"""The steps that the window, the command line and the API all call."""
