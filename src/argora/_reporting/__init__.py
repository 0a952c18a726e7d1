"""Present results: the HTML pages and the workbook."""
