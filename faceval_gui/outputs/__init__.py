"""Files that users take away: policies and PDF reports."""
