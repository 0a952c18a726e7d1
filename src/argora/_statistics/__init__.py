"""Count people: shares, intervals, groups and audits."""
