"""The reference bout's numbers. DAMAGE and KNOCKOUT are by the attacker and his d20, from 0, and are 0 for a miss."""

HP, SHOCK = (38, 32), (90, 88)
CHART_DAMAGE = (2, 0, 2, 2, 2, 1, 2, 2, 1, 1, 1, 2, 1, 2, 1, 2, 1, 1, 1, 0, 2)
CHART_KNOCKOUT = (25, 2, 15, 12, 5, 3, 8, 10, 9, 10, 3, 10, 5, 9, 8, 6, 2, 5, 3, 1, 10)

_ROWS = [[min(20, d20 + to_hit) for d20 in range(1, 21)] for to_hit in (1, 0)]
DAMAGE = [[(CHART_DAMAGE[row] + 1) * (row >= 6) for row in rows] for rows in _ROWS]
KNOCKOUT = [[CHART_KNOCKOUT[row] * (row >= 6) for row in rows] for rows in _ROWS]
