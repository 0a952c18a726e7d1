"""Read spreadsheets and the exports of survey tools."""
