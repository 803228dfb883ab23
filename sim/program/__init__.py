"""Rules as a program of whole numbers, written once and run by every engine."""
