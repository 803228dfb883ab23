"""The values that scenarios are written in (numbers, dice, durations, formulas), and rolling dice by address."""
