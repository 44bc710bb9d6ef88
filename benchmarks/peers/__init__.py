"""The other tools, each as a script that speed.py times."""
