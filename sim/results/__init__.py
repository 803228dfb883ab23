"""Results for any rule family: running, summaries with intervals, tables, plots and stories."""
