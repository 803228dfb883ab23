"""The workbench and the report, in Chromium. Figures on the screen are compared with the Python interface's."""
